// Live tables as SQLite's virtual tables.
#pragma once

#include <inlay/sql/sql.hpp>

#include <exception>

#include "sql/planner.hpp"

namespace inlay::detail {

/// A row that a statement changes, kept for its RETURNING clause.
struct ChangedRow {
  /// Its cells stand in for the row's own until the change has been made.
  RowChange change;
  /// For LiveTable::find_written. Empty for a DELETE.
  std::vector<Value> key;
};

/// What the virtual tables of one connection share.
struct TableHost {
  Catalogue catalogue;
  Database* database = nullptr;

  // The rest belongs to the statement that is running.

  StatementText text;
  bool nan_as_null = false;
  QueryPlanner planner;
  Budget index_budget{0};
  /// By table: its size, if it has been refreshed.
  std::vector<std::optional<std::size_t>> sizes;
  PendingChanges pending;
  std::size_t changed = 0;
  /// By rowid. UPDATE ... FROM passes a row once for each match, and it counts once.
  std::set<std::int64_t> updated;
  /// Empty unless the statement has a RETURNING clause.
  std::vector<ChangedRow> changed_rows;
  /// What a callback threw, if that was no Error. It cannot pass through SQLite.
  std::exception_ptr thrown;

  void begin_statement(std::string_view statement, const SqlOptions& options);
  /// Frees what the statement held.
  void end_statement() noexcept;

  /// Once the changes have been made, points `changed_rows` at the rows that they wrote.
  void find_written_rows(LiveTable& table, std::span<const Entity> spawned);
};

/// Creates a table for each of the catalogue's. `host` must outlive the connection.
Result<void> add_virtual_tables(Database& database, TableHost& host);

}  // namespace inlay::detail
