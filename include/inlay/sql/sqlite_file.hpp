// A save as an ordinary SQLite file, with the tables that Sql has. Any tool can read or edit it.
#pragma once

#include <inlay/io/opened_save.hpp>

namespace inlay {

struct ExportOptions {
  Progress progress = {};
  /// Writes a floating-point field that is NaN as NULL, as `SqlOptions::nan_as_null` reads it. The
  /// table `inlay_nans` keeps each such value, so an import is still exact.
  bool nan_as_null = false;
};

/// As `save`: exact, atomic and synced. Fails while another connection is writing to the old file
/// or has it open in WAL mode, or while it has a journal with changes in it.
Result<void> export_sqlite(const World& world, const Schema& schema,
                           const std::filesystem::path& path, const ExportOptions& options = {});

/// As `load`: all or nothing, with the same limits and upgrades.
Result<void> import_sqlite(World& world, const Schema& schema, const std::filesystem::path& path,
                           const LoadOptions& options = {});

/// As `open_save`.
Result<OpenedSave> open_sqlite(const std::filesystem::path& path, const LoadOptions& options = {});

}  // namespace inlay
