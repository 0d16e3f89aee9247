// Writes a world to an SQLite file, by copying its live tables to ordinary ones. The inlay_ tables
// hold the rest of what a save has. docs/formats.md describes them.

#include <inlay/sql/sqlite_file.hpp>

#include <algorithm>

#include "io/internal/save.hpp"
#include "sql/database.hpp"
#include "sql/live_table.hpp"
#include "support/attempt.hpp"
#include "support/files.hpp"

namespace inlay {

using namespace detail;

namespace {

/// Keeps the first error, and does nothing after it.
class Exporter {
 public:
  Exporter(World& world, const Registry& registry, const SavePlan& plan, Database& database,
           const ExportOptions& options)
      : world_(world), registry_(registry), plan_(plan), database_(database), options_(options) {}

  Result<void> run() {
    // The file is a draft, which is synced and renamed once it is whole.
    done_ = database_.execute(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
        "CREATE TABLE inlay_state(name TEXT PRIMARY KEY, value TEXT);"
        "CREATE TABLE inlay_columns(component TEXT, \"table\" TEXT, \"column\" TEXT, field TEXT);"
        "CREATE TABLE inlay_slots(first INTEGER, count INTEGER, kind INTEGER);"
        "CREATE TABLE inlay_marks(mark TEXT, entity INTEGER)");
    if (done_ && options_.nan_as_null) {
      done_ = database_.execute(
          R"(CREATE TABLE inlay_nans("table" TEXT, "column" TEXT, entity INTEGER, target INTEGER, value TEXT))");
      start_inserting("inlay_nans", 5);
      std::swap(insert_, insert_nan_);
    }

    std::vector<const Shape*> types = types_with_tables(world_, registry_);
    std::erase_if(types, [&](const Shape* shape) { return !is_saved(*shape); });
    std::vector<const Shape*> resources;
    for (const Table& table : plan_.contents.tables) {
      if (is_listed(table)) resources.push_back(table.subject);
    }
    const Catalog catalog = make_catalog(world_, types, resources);
    for (const auto& table : catalog.tables) total_ += table->refresh();
    for (const auto& table : catalog.tables) copy_table(*table);
    write_columns(catalog);
    write_slots();
    write_state();
    return done_ ? database_.execute("COMMIT") : done_;
  }

 private:
  [[nodiscard]] bool is_listed(const Table& table) const {
    return table.key.role == StorageRole::values && table.local_owner.empty() &&
           !registry_.hides(*table.subject);
  }

  [[nodiscard]] bool is_saved(const Shape& shape) const {
    return std::ranges::any_of(plan_.contents.tables, [&](const Table& table) {
      return table.subject == &shape && table.local_owner.empty() &&
             table.key.role <= StorageRole::links;
    });
  }

  void start_inserting(const std::string& table, std::size_t columns) {
    std::string text = "INSERT INTO " + quote_name(table) + " VALUES (?";
    while (--columns > 0) text += ", ?";
    Result<Statement> statement = database_.prepare(text + ')');
    if (done_ && !statement) done_ = statement.error();
    if (done_) insert_ = std::move(*statement);
  }

  void insert(const std::vector<Value>& cells) {
    if (done_) done_ = insert_.run(cells);
  }

  void copy_table(const LiveTable& table) {
    const char* const ending = table.primary_key_size > 1 ? " WITHOUT ROWID" : "";
    if (done_) done_ = database_.execute("CREATE TABLE " + table.declaration(true) + ending);
    start_inserting(table.name, table.shown_columns());
    std::vector<Row> rows;
    std::vector<Value> cells(table.shown_columns());
    for (std::uint32_t block = 0; done_ && block < table.blocks(); ++block) {
      rows.clear();
      table.scan(block, rows);
      for (const Row row : rows) {
        for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = table.cell(row, i);
        if (options_.nan_as_null) move_nans_aside(table, cells);
        insert(cells);
        if (++written_ % 65'536 == 0 && options_.progress) {
          options_.progress(
              std::min(static_cast<double>(written_) / static_cast<double>(total_), 0.99));
        }
      }
    }
  }

  /// Leaves NULL in the place of each NaN of a row. `target` is NULL unless the row is a link.
  void move_nans_aside(const LiveTable& table, std::vector<Value>& cells) {
    for (std::size_t i = 0; done_ && i < cells.size(); ++i) {
      if (!is_nan_cell(table.columns[i], cells[i])) continue;
      const Value nan[] = {table.name, table.columns[i].name, cells[0],
                           table.primary_key_size > 1 ? cells[1] : Value(),
                           std::exchange(cells[i], Value())};
      done_ = insert_nan_.run(nan);
    }
  }

  /// So that importing does not depend on how names are chosen.
  void write_columns(const Catalog& catalog) {
    start_inserting("inlay_columns", 4);
    for (std::size_t i = 0; i < catalog.types.size(); ++i) {
      const LiveTable& table = *catalog.tables[Catalog::fixed_tables + i];
      for (const SqlColumn& column : table.columns) {
        if (column.is_part()) break;
        insert({catalog.types[i].shape->own_name, table.name, column.name,
                column.shape != nullptr ? Value(column.path) : Value()});
      }
    }
  }

  /// Every slot that was ever used, in runs of one generation and kind.
  void write_slots() {
    start_inserting("inlay_slots", 3);
    Entity first;
    std::uint32_t count = 0;
    Value kind;
    const auto end_run = [&] {
      if (count != 0) insert({cell_of(first), std::exchange(count, 0), kind});
    };
    for (std::uint32_t block = 0; block < plan_.contents.blocks; ++block) {
      const Value own = entity_block(world_, block).alive != 0
                            ? Value(plan_.contents.kind_of(world_, block))
                            : Value();
      if (own != kind) end_run();
      kind = own;
      for (std::uint32_t slot = 0; slot < 64; ++slot) {
        const Entity last = entity_at(world_, index_at(block, slot));
        if (last.generation() == 0) continue;
        if (count == longest_dead_run || last.bits() != first.bits() + count) end_run();
        if (count++ == 0) first = last;
      }
    }
    end_run();
  }

  void write_state() {
    start_inserting("inlay_state", 2);
    insert({"manifest", manifest_text(plan_.manifest)});
    for (const Table& table : plan_.contents.tables) {
      if (table.column.resource() == nullptr || is_listed(table)) continue;
      insert({table.name, json_cell_of(*table.shape, table.column.resource(), JsonHandles::text)});
    }
    start_inserting("inlay_marks", 2);
    for (const Table& table : plan_.contents.tables) {
      if (table.key.role != StorageRole::mark) continue;
      for (const Entity entity : table.column.entities()) insert({table.name, cell_of(entity)});
    }
  }

  World& world_;
  const Registry& registry_;
  const SavePlan& plan_;
  Database& database_;
  const ExportOptions& options_;
  Statement insert_{nullptr};
  Statement insert_nan_{nullptr};
  Result<void> done_;
  std::size_t written_ = 0;
  std::size_t total_ = 1;
};

Result<void> write_draft(World& world, const Registry& registry, const std::filesystem::path& draft,
                         const ExportOptions& options) {
  const Result<SavePlan> plan = plan_save(world, registry);
  if (!plan) return plan.error();
  Result<Database> database = Database::open(draft, Database::Mode::write_unlocked);
  if (!database) return database.error();
  Result<void> done;
  const Result<void> ran =
      catching([&] { done = Exporter(world, registry, *plan, *database, options).run(); });
  return ran ? done : ran;
}

/// Locks the database that an export replaces, until the returned connection is closed. There is
/// no connection if the file is missing or is no database.
///
/// SQLite finds a database's journal by name, so it would apply to the new file whatever another
/// connection to the old file has written there, or writes there later.
Result<std::optional<Database>> lock_old_database(const std::filesystem::path& file) {
  const auto beside = [&](const char* ending) { return std::filesystem::path(file) += ending; };
  const auto has_bytes = [](const std::filesystem::path& path) {
    std::error_code absent;
    return file_size(path, absent) != 0 && !absent;
  };
  for (const char* ending : {"-wal", "-journal"}) {
    if (!has_bytes(beside(ending))) continue;
    return Error("another program has changes to it in " + name_of(beside(ending).filename()) +
                 ". Close that program, or remove that file.");
  }

  std::optional<Database> locked;
  if (Result<Database> old = Database::open(file, Database::Mode::write); old && has_bytes(file)) {
    // Leaving WAL mode fails while any other connection uses the log, even an empty one.
    if (old->execute("PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE")) {
      locked = std::move(*old);
    } else if (old->status() == SQLITE_BUSY) {
      return Error(
          "another program has it open in WAL mode, or has locked it. Close that program.");
    }
  }
  for (const char* ending : {"-wal", "-shm"}) {
    std::error_code ignored;
    if (locked) remove(beside(ending), ignored);
    if (!exists(beside(ending), ignored)) continue;
    return Error("another program may have it open, since " + name_of(beside(ending).filename()) +
                 " exists. Close that program, or remove that file.");
  }
  return locked;
}

}  // namespace

Result<void> export_sqlite(const World& world, const Schema& schema,
                           const std::filesystem::path& path, const ExportOptions& options) {
  Replacement replacement(path);
  if (Result<void> started = replacement.start(); !started) return started;
  const auto refuse = [&](const Error& error) {
    return error_at(name_of(path), 0, std::string("cannot save: ") + error.what());
  };
  const Result<void> written =
      // The tables that it reads through can also write, which an export never asks of them.
      write_draft(const_cast<World&>(world), registry_of(schema), replacement.draft(), options);
  if (!written) return refuse(written.error());
  Result<std::optional<Database>> lock = lock_old_database(replacement.target());
  if (!lock) return refuse(lock.error());
  if (options.progress) options.progress(1);
#ifdef _WIN32
  // Windows replaces no file that is open, here or in another program.
  lock->reset();
#endif
  return replacement.commit();
}

}  // namespace inlay
