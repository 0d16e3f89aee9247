#include "sql/virtual_table.hpp"

#include <cstring>

#include "core/attempt.hpp"
#include "core/text.hpp"

namespace inlay::detail {
namespace {

struct VirtualTable : sqlite3_vtab {
  sqlite3* database = nullptr;
  TableHost* host = nullptr;
  std::size_t position = 0;

  /// Ready for the statement that is running.
  LiveTable& live() {
    LiveTable& table = *host->catalogue.tables[position];
    if (!host->sizes[position]) host->sizes[position] = table.refresh();
    return table;
  }

  int refuse(const char* what, int status = SQLITE_ERROR) noexcept {
    sqlite3_free(std::exchange(zErrMsg, sqlite3_mprintf("%s", what)));
    return status;
  }
};

struct RowCursor : sqlite3_vtab_cursor {
  LiveTable* live = nullptr;
  std::vector<Row> rows;
  std::size_t at = 0;
  /// The blocks that are still to be scanned.
  std::uint32_t next_block = 0;
  std::uint32_t end_block = 0;

  void fill() {
    while (at == rows.size() && next_block < end_block) {
      rows.clear();
      at = 0;
      live->scan(next_block++, rows);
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
  if (thrown) table.host->thrown = thrown;
  return status;
}

/// The one argument of CREATE VIRTUAL TABLE is the table's position.
int connect(sqlite3* database, void* shared, int count, const char* const* arguments,
            sqlite3_vtab** made, char**) noexcept {
  auto& host = *static_cast<TableHost*>(shared);
  const auto position = parse_whole<std::size_t>(count == 4 ? arguments[3] : "");
  if (!position) return SQLITE_ERROR;
  int status = SQLITE_NOMEM;
  host.thrown = attempt([&] {
    const std::string text = "CREATE TABLE " + host.catalogue.tables[*position]->declaration(false);
    auto table = std::make_unique<VirtualTable>(VirtualTable{{}, database, &host, *position});
    status = sqlite3_declare_vtab(database, text.c_str());
    sqlite3_vtab_config(database, SQLITE_VTAB_CONSTRAINT_SUPPORT, 1);
    if (status == SQLITE_OK) *made = table.release();
  });
  return status;
}

/// Another function than `connect`, or the module's own name would be a table.
int create(sqlite3* database, void* shared, int count, const char* const* arguments,
           sqlite3_vtab** made, char** error) noexcept {
  return connect(database, shared, count, arguments, made, error);
}

int disconnect(sqlite3_vtab* table) noexcept {
  delete static_cast<VirtualTable*>(table);
  return SQLITE_OK;
}

/// The plan's number is zero for a scan, and otherwise one more than the column to look up.
int choose_plan(sqlite3_vtab* base, sqlite3_index_info* plan) noexcept {
  return guarded(base, [&](VirtualTable& table) {
    const LiveTable& live = table.live();
    const std::size_t size = *table.host->sizes[table.position];
    plan->estimatedRows = static_cast<sqlite3_int64>(size) + 1;
    plan->estimatedCost = static_cast<double>(size + live.blocks()) + 20;
    for (const std::size_t key : live.keys) {
      for (int i = 0; i < plan->nConstraint; ++i) {
        const auto& constraint = plan->aConstraint[i];
        if (constraint.usable == 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ ||
            constraint.iColumn != static_cast<int>(key)) {
          continue;
        }
        plan->aConstraintUsage[i].argvIndex = 1;
        plan->idxNum = constraint.iColumn + 1;
        plan->estimatedRows = key == live.keys.front() ? 1 : 1 + plan->estimatedRows / 16;
        plan->estimatedCost = static_cast<double>(plan->estimatedRows);
        return SQLITE_OK;
      }
    }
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
  return guarded(base->pVtab, [&](VirtualTable&) {
    RowCursor& cursor = cursor_of(base);
    cursor.rows.clear();
    cursor.at = cursor.next_block = 0;
    cursor.end_block = plan == 0 ? cursor.live->blocks() : 0;
    if (plan != 0) {
      // SQLite compares again, and takes text that spells a number for that number.
      sqlite3_value_numeric_type(keys[0]);
      const Entity key = entity_in(value_from_sql(keys[0])).value_or(Entity{});
      cursor.live->find(static_cast<std::size_t>(plan - 1), key, cursor.rows);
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

int read_cell(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) noexcept {
  if (sqlite3_vtab_nochange(context) != 0) return SQLITE_OK;
  return guarded(base->pVtab, [&](VirtualTable&) {
    const RowCursor& cursor = cursor_of(base);
    return_to_sql(context,
                  cursor.live->cell(cursor.rows[cursor.at], static_cast<std::size_t>(column)));
    return SQLITE_OK;
  });
}

int read_rowid(sqlite3_vtab_cursor* base, sqlite3_int64* rowid) noexcept {
  const Row row = cursor_of(base).rows[cursor_of(base).at];
  *rowid = static_cast<sqlite3_int64>(std::uint64_t{row.entity.index()} << 32 | row.part);
  return SQLITE_OK;
}

Row row_of(const Storage& storage, sqlite3_value* rowid) noexcept {
  const auto bits = static_cast<std::uint64_t>(sqlite3_value_int64(rowid));
  const auto index = static_cast<std::uint32_t>(bits >> 32);
  return {index < storage.slots ? storage.entity_at(index) : Entity{},
          static_cast<std::uint32_t>(bits)};
}

/// The values are the old rowid, and unless it is a DELETE, the new one and the cells.
int change_row(sqlite3_vtab* base, int count, sqlite3_value** values,
               sqlite3_int64* rowid) noexcept {
  return guarded(base, [&](VirtualTable& table) {
    LiveTable& live = table.live();
    RowChange change;
    if (sqlite3_value_type(values[0]) != SQLITE_NULL)
      change.row = row_of(live.storage(), values[0]);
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
    if (!table.host->pending.budget.spend(1, bytes)) {
      return table.refuse(
          "its changes take more memory than the limit. See SqlOptions::max_bytes.");
    }
    change.replaces = sqlite3_vtab_on_conflict(table.database) == SQLITE_REPLACE;
    if (const Verdict refusal = live.stage(std::move(change), table.host->pending)) {
      return table.refuse(refusal->what.c_str(),
                          refusal->duplicate ? SQLITE_CONSTRAINT : SQLITE_ERROR);
    }
    ++table.host->changed;
    *rowid = 0;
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

void TableHost::begin_statement(std::uint64_t max_bytes) {
  sizes.assign(catalogue.tables.size(), std::nullopt);
  pending = {};
  pending.budget = Budget(max_bytes);
  changed = 0;
  thrown = nullptr;
}

Result<void> add_virtual_tables(Database& database, TableHost& host) {
  sqlite3_create_module(database.get(), "inlay", &table_module, &host);
  std::string statements = "BEGIN;";
  for (std::size_t i = 0; i < host.catalogue.tables.size(); ++i) {
    statements += "CREATE VIRTUAL TABLE " + quote_name(host.catalogue.tables[i]->name) +
                  " USING inlay(" + std::to_string(i) + ");";
  }
  return database.execute(statements + "COMMIT");
}

}  // namespace inlay::detail
