// Shows live tables to SQLite as virtual tables, for which it calls back instead of reading a file.
//
// While it prepares a statement, SQLite asks each table how it could be read (xBestIndex), and the
// QueryPlanner answers with a numbered plan and its cost. To run the statement, SQLite opens a
// cursor with the plan that it chose (xFilter), steps through the rows (xNext), and asks for the
// cells that it needs (xColumn). It reports each row that it would write (xUpdate), and the table
// stages that change, as live_table.hpp explains.
#pragma once

#include <exception>

#include "sql/planner.hpp"

namespace inlay::detail {

/// A row that a statement changes, kept for its RETURNING clause.
struct ChangedRow {
  /// Its cells are read in place of the row's own until the change has been made.
  RowChange change;
  /// For LiveTable::find_written. Empty for a DELETE.
  std::vector<Value> key;
};

/// All that belongs to the statement that is running. It is replaced as a whole between statements.
struct StatementState {
  StatementText text;
  bool nan_as_null = false;
  QueryPlanner planner;
  Budget index_budget{0};
  /// By table: its size, if it has been refreshed.
  std::vector<std::optional<std::size_t>> sizes;
  StagedChanges staged;
  std::size_t changed = 0;
  /// By rowid. UPDATE ... FROM passes a row once for each match, and it counts once.
  std::set<std::int64_t> updated;
  /// Empty unless the statement has a RETURNING clause.
  std::vector<ChangedRow> changed_rows;
  /// What a callback threw, if that was no Error. It cannot pass through SQLite.
  std::exception_ptr thrown;
};

/// What the virtual tables of one connection share.
struct SharedTables : StatementState {
  Catalog catalog;
  Database* database = nullptr;

  /// Once the changes have been made, points `changed_rows` at the rows that they wrote.
  void find_written_rows(LiveTable& table, std::span<const Entity> spawned);
};

/// Creates a virtual table for each of the catalog's tables. `shared` must outlive the connection.
Result<void> add_virtual_tables(Database& database, SharedTables& shared);

}  // namespace inlay::detail
