// A save as an ordinary SQLite file, with the tables that Sql has. Any tool can read or edit it.
#pragma once

#include <inlay/io/opened_save.hpp>

namespace inlay {

/// As `save`: exact, atomic and synced.
Result<void> export_sqlite(const World& world, const Schema& schema,
                           const std::filesystem::path& path, const Progress& progress = {});

/// As `load`: all or nothing, with the same limits and upgrades.
Result<void> import_sqlite(World& world, const Schema& schema, const std::filesystem::path& path,
                           const LoadOptions& options = {});

/// As `open_save`.
Result<OpenedSave> open_sqlite(const std::filesystem::path& path, const LoadOptions& options = {});

}  // namespace inlay
