#include "sql/virtual_table.hpp"

#include "support/attempt.hpp"
#include "support/text.hpp"

namespace inlay::detail {
namespace {

struct VirtualTable : sqlite3_vtab {
  sqlite3* database = nullptr;
  SharedTables* shared = nullptr;
  std::size_t position = 0;

  /// The table, refreshed once for each statement.
  LiveTable& live() {
    LiveTable& table = *shared->catalog.tables[position];
    if (!shared->sizes[position]) shared->sizes[position] = table.refresh();
    return table;
  }

  int refuse(const char* what, int status = SQLITE_ERROR) noexcept {
    sqlite3_free(std::exchange(zErrMsg, sqlite3_mprintf("%s", what)));
    return status;
  }
};

/// Steps through the rows of one plan. It holds one batch at a time: those of a block, or of a
/// lookup.
struct RowCursor : sqlite3_vtab_cursor {
  LiveTable* live = nullptr;
  std::vector<Row> rows = {};
  std::size_t at = 0;
  /// The blocks that are still to be scanned.
  std::uint32_t next_block = 0;
  std::uint32_t end_block = 0;
  /// The join index of the cursor's plan, if it has one. Until that is built, the cursor scans.
  JoinIndex* index = nullptr;
  /// What is left of a lookup in an index.
  std::span<const JoinIndex::Entry> candidates = {};
  /// Whether `rows` matches the statement's `changed_rows`.
  bool reads_changes = false;

  /// Fetches the next batch, if this one is used up.
  void fill() {
    if (at == rows.size() && !candidates.empty()) {
      rows.assign(1, candidates.front().row);
      at = 0;
      candidates = candidates.subspan(1);
    }
    while (at == rows.size() && next_block < end_block) {
      rows.clear();
      at = 0;
      live->scan(next_block++, rows);
      if (index != nullptr) index->note_scanned_block();
    }
  }
};

RowCursor& cursor_of(sqlite3_vtab_cursor* cursor) noexcept {
  return *static_cast<RowCursor*>(cursor);
}

/// Runs `step(table)`, which returns a status, and lets no exception out.
template <class Step>
int guarded(sqlite3_vtab* base, Step step) noexcept {
  auto& table = *static_cast<VirtualTable*>(base);
  int status = SQLITE_ERROR;
  const std::exception_ptr thrown = attempt([&] {
    const Result<void> done = catching([&] { status = step(table); });
    if (!done) table.refuse(done.error().what());
  });
  if (thrown) table.shared->thrown = thrown;
  return status;
}

/// The one argument of CREATE VIRTUAL TABLE is the table's position.
int connect(sqlite3* database, void* context, int count, const char* const* arguments,
            sqlite3_vtab** made, char**) noexcept {
  auto& shared = *static_cast<SharedTables*>(context);
  const auto position = parse_whole<std::size_t>(count == 4 ? arguments[3] : "");
  if (!position) return SQLITE_ERROR;
  int status = SQLITE_NOMEM;
  shared.thrown = attempt([&] {
    const std::string text = "CREATE TABLE " + shared.catalog.tables[*position]->declaration(false);
    auto table = std::make_unique<VirtualTable>(VirtualTable{{}, database, &shared, *position});
    status = sqlite3_declare_vtab(database, text.c_str());
    sqlite3_vtab_config(database, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    if (status == SQLITE_OK) *made = table.release();
  });
  return status;
}

/// If xCreate were the same function as xConnect, SQLite would make the module's name a table too.
int create(sqlite3* database, void* context, int count, const char* const* arguments,
           sqlite3_vtab** made, char** error) noexcept {
  return connect(database, context, count, arguments, made, error);
}

int disconnect(sqlite3_vtab* table) noexcept {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

int choose_plan(sqlite3_vtab* base, sqlite3_index_info* plan) noexcept {
  return guarded(base, [&](VirtualTable& table) {
    const LiveTable& live = table.live();
    table.shared->planner.choose(live, *table.shared->sizes[table.position], table.shared->text,
                                 *plan);
    return SQLITE_OK;
  });
}

int open_cursor(sqlite3_vtab* base, sqlite3_vtab_cursor** made) noexcept {
  return guarded(base, [&](VirtualTable& table) {
    auto cursor = std::make_unique<RowCursor>();
    cursor->live = &table.live();
    *made = cursor.release();
    return SQLITE_OK;
  });
}

int close_cursor(sqlite3_vtab_cursor* cursor) noexcept {
  delete &cursor_of(cursor);
  return SQLITE_OK;
}

int start_rows(sqlite3_vtab_cursor* base, int plan, const char*, int,
               sqlite3_value** keys) noexcept {
  return guarded(base->pVtab, [&](VirtualTable& table) {
    SharedTables& shared = *table.shared;
    RowCursor& cursor = cursor_of(base);
    cursor.rows.clear();
    cursor.at = cursor.next_block = cursor.end_block = 0;
    cursor.index = nullptr;
    cursor.candidates = {};
    cursor.reads_changes = plan == QueryPlanner::changed_rows;
    if (plan == QueryPlanner::full_scan) {
      cursor.end_block = cursor.live->blocks();
    } else if (plan > 0) {
      // SQLite compares again, and takes text that spells a number for that number.
      sqlite3_value_numeric_type(keys[0]);
      const Entity key = entity_in(value_from_sql(keys[0])).value_or(Entity{});
      cursor.live->find(static_cast<std::size_t>(plan - 1), key, cursor.rows);
    } else if (cursor.reads_changes) {
      for (const ChangedRow& each : shared.changed_rows) {
        cursor.rows.push_back(each.change.row.value_or(Row{}));
      }
    } else {
      cursor.index = &shared.planner.index_of(plan);
      const Result<void> built = cursor.index->build_if_due(*shared.database, shared.index_budget);
      if (!built) return table.refuse(built.error().what());
      if (const auto found = cursor.index->find(keys)) {
        cursor.candidates = *found;
      } else {
        cursor.end_block = cursor.live->blocks();
      }
    }
    cursor.fill();
    return SQLITE_OK;
  });
}

int next_row(sqlite3_vtab_cursor* base) noexcept {
  return guarded(base->pVtab, [&](VirtualTable&) {
    ++cursor_of(base).at;
    cursor_of(base).fill();
    return SQLITE_OK;
  });
}

int has_ended(sqlite3_vtab_cursor* base) noexcept {
  return cursor_of(base).at == cursor_of(base).rows.size() ? 1 : 0;
}

Value current_cell(const RowCursor& cursor, const SharedTables& shared, std::size_t column) {
  if (cursor.reads_changes) {
    const RowChange& change = shared.changed_rows[cursor.at].change;
    if (!change.cells.empty() && change.cells[column]) return *change.cells[column];
    // An INSERT that is still to be made. A new entity has a placeholder for its handle.
    if (!change.row) return column == 0 ? cell_of(make_entity(0, 1)) : Value();
  }
  return cursor.live->cell(cursor.rows[cursor.at], column);
}

int read_cell(sqlite3_vtab_cursor* base, sqlite3_context* context, int position) noexcept {
  if (sqlite3_vtab_nochange(context) != 0) return SQLITE_OK;
  return guarded(base->pVtab, [&](VirtualTable& table) {
    const RowCursor& cursor = cursor_of(base);
    const auto column = static_cast<std::size_t>(position);
    const Value cell = current_cell(cursor, *table.shared, column);
    if (!table.shared->nan_as_null || !is_nan_cell(cursor.live->columns[column], cell)) {
      return_to_sql(context, cell);
    }
    return SQLITE_OK;
  });
}

int read_rowid(sqlite3_vtab_cursor* base, sqlite3_int64* rowid) noexcept {
  const RowCursor& cursor = cursor_of(base);
  const Row row = cursor.rows[cursor.at];
  *rowid = static_cast<sqlite3_int64>(cursor.live->has_row_per_entity()
                                          ? row.entity.bits()
                                          : std::uint64_t{row.entity.index()} << 32 | row.part);
  return SQLITE_OK;
}

Row row_of(const LiveTable& table, sqlite3_value* rowid) noexcept {
  const auto bits = static_cast<std::uint64_t>(sqlite3_value_int64(rowid));
  if (table.has_row_per_entity()) return {Entity::from_bits(bits)};
  const World& world = table.world();
  const auto index = static_cast<std::uint32_t>(bits >> 32);
  return {entity_at(world, index), static_cast<std::uint32_t>(bits)};
}

bool inserts(const StatementText& text, const SqlColumn& column) {
  return text.inserts(column.name) && (text.insert_list || !column.is_part());
}

/// UPDATE ... FROM writes back even the columns that it does not set. An old part would undo some
/// of a new whole.
void drop_unchanged_parts(const LiveTable& table, RowChange& change) {
  for (std::size_t i = table.shown_columns(); i < change.cells.size(); ++i) {
    if (change.cells[i] && change.cells[table.columns[i].whole] &&
        *change.cells[i] == table.cell(*change.row, i)) {
      change.cells[i].reset();
    }
  }
}

/// An INSERT that gives NULL for an optional makes it empty. Only leaving it out gives its default.
void insert_nulls_as_empty(const LiveTable& table, const StatementText& text, RowChange& change) {
  for (std::size_t i = 0; i < change.cells.size(); ++i) {
    const SqlColumn& column = table.columns[i];
    if (!change.cells[i] && holds_optionals(column) && inserts(text, column)) {
      change.cells[i] = Value();
    }
  }
}

/// Where NaN reads as NULL, NULL is written as NaN. A cell that already reads as NULL is left
/// alone, because UPDATE ... FROM writes back even the columns that it does not set.
void write_nulls_as_nan(const LiveTable& table, const StatementText& text, RowChange& change) {
  for (std::size_t i = 0; i < change.cells.size(); ++i) {
    const SqlColumn& column = table.columns[i];
    std::optional<Value>& cell = change.cells[i];
    if (!holds_floats(column)) continue;
    if (change.row ? !cell || !cell->is_null() : cell || !inserts(text, column)) continue;
    if (change.row && is_nan_cell(column, table.cell(*change.row, i))) {
      cell.reset();
    } else {
      cell = holds_optionals(column) ? Value() : Value("nan");
    }
  }
}

ChangedRow changed_row_of(const LiveTable& table, const RowChange& change) {
  ChangedRow changed{change, {}};
  for (std::size_t i = 0; i < table.primary_key_size && !change.cells.empty(); ++i) {
    changed.key.push_back(change.cells[i] ? *change.cells[i]
                          : change.row    ? table.cell(*change.row, i)
                                          : Value());
  }
  return changed;
}

/// The values are the old rowid, and unless it is a DELETE, the new one and the cells.
int change_row(sqlite3_vtab* base, int count, sqlite3_value** values,
               sqlite3_int64* rowid) noexcept {
  return guarded(base, [&](VirtualTable& table) {
    LiveTable& live = table.live();
    RowChange change;
    if (sqlite3_value_type(values[0]) != SQLITE_NULL) change.row = row_of(live, values[0]);
    if (count > 1 && value_from_sql(values[0]) != value_from_sql(values[1])) {
      return table.refuse("a rowid cannot be set.");
    }
    std::uint64_t bytes = 256;
    for (int i = 2; i < count; ++i) {
      const bool unset = change.row ? sqlite3_value_nochange(values[i]) != 0
                                    : sqlite3_value_type(values[i]) == SQLITE_NULL;
      change.cells.push_back(unset ? std::nullopt : std::optional(value_from_sql(values[i])));
      const auto* const text = unset ? nullptr : change.cells.back()->get_if<std::string>();
      bytes += sizeof(std::optional<Value>) + (text != nullptr ? text->size() : 0);
    }
    SharedTables& shared = *table.shared;
    if (!shared.staged.budget.spend(shared.text.returning ? 2 : 1, bytes)) {
      return table.refuse(
          "its changes take more memory than the limit. See SqlOptions::max_bytes.");
    }
    change.replaces = sqlite3_vtab_on_conflict(table.database) == SQLITE_REPLACE;
    if (!change.row) insert_nulls_as_empty(live, shared.text, change);
    if (shared.nan_as_null) write_nulls_as_nan(live, shared.text, change);
    const bool is_update = change.row && count > 1;
    if (is_update) drop_unchanged_parts(live, change);
    ChangedRow changed = shared.text.returning ? changed_row_of(live, change) : ChangedRow{};
    if (const Outcome problem = live.stage(std::move(change), shared.staged)) {
      return table.refuse(problem->what.c_str(),
                          problem->is_duplicate ? SQLITE_CONSTRAINT : SQLITE_ERROR);
    }
    if (!is_update || shared.updated.insert(sqlite3_value_int64(values[0])).second) {
      ++shared.changed;
      if (shared.text.returning) shared.changed_rows.push_back(std::move(changed));
    }
    // Nothing has been spawned yet, so last_insert_rowid() stays as it is.
    *rowid = sqlite3_last_insert_rowid(table.database);
    return SQLITE_OK;
  });
}

constexpr sqlite3_module table_module = [] {
  sqlite3_module module{};
  module.xCreate = create;
  module.xConnect = connect;
  module.xBestIndex = choose_plan;
  module.xDisconnect = module.xDestroy = disconnect;
  module.xOpen = open_cursor;
  module.xClose = close_cursor;
  module.xFilter = start_rows;
  module.xNext = next_row;
  module.xEof = has_ended;
  module.xColumn = read_cell;
  module.xRowid = read_rowid;
  module.xUpdate = change_row;
  return module;
}();

}  // namespace

void SharedTables::find_written_rows(LiveTable& table, std::span<const Entity> spawned) {
  sizes.assign(catalog.tables.size(), std::nullopt);
  planner.clear_indexes();
  table.refresh();
  for (std::size_t i = 0; i < changed_rows.size(); ++i) {
    if (!spawned.empty()) changed_rows[i].key[0] = cell_of(spawned[i]);
    changed_rows[i].change = {table.find_written(changed_rows[i].key), {}};
  }
  std::erase_if(changed_rows, [](const ChangedRow& each) { return !each.change.row; });
}

Result<void> add_virtual_tables(Database& database, SharedTables& shared) {
  sqlite3_create_module(database.get(), "inlay", &table_module, &shared);
  std::string statements = "BEGIN;";
  for (std::size_t i = 0; i < shared.catalog.tables.size(); ++i) {
    statements += "CREATE VIRTUAL TABLE " + quote_name(shared.catalog.tables[i]->name) +
                  " USING inlay(" + std::to_string(i) + ");";
  }
  return database.execute(statements + "COMMIT");
}

}  // namespace inlay::detail
