// Live tables as SQLite's virtual tables.
#pragma once

#include <exception>

#include "sql/database.hpp"
#include "sql/live_table.hpp"

namespace inlay::detail {

/// What the virtual tables of one connection share.
struct TableHost {
  Catalogue catalogue;
  /// By table: its size, if it has been refreshed for the statement that is running.
  std::vector<std::optional<std::size_t>> sizes;
  PendingChanges pending;
  std::size_t changed = 0;
  /// What a callback threw, if that was no Error. It cannot pass through SQLite.
  std::exception_ptr thrown;

  void begin_statement(std::uint64_t max_bytes);
};

/// Creates a table for each of the catalogue's. `host` must outlive the connection.
Result<void> add_virtual_tables(Database& database, TableHost& host);

}  // namespace inlay::detail
