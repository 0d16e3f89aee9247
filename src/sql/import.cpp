// Reads an SQLite file that export.cpp wrote, and that any tool may have edited since.

#include <inlay/relation/hierarchy.hpp>
#include <inlay/sql/sqlite_file.hpp>

#include "io/internal/save.hpp"
#include "reflect/internal/fill.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "sql/cells.hpp"
#include "sql/database.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace inlay {

using namespace detail;

namespace {

using Cells = std::vector<Value>;

std::string text_in(const Value& cell) {
  const auto* const text = cell.get_if<std::string>();
  return text != nullptr ? *text : cell.is_null() ? "" : to_string(cell);
}

/// The field at a path such as "position.x", or else a column with no shape.
SqlColumn field_at(const Shape& root, const std::string& name, std::string_view path) {
  SqlColumn column{name, "", std::string(path), &root, 0};
  while (!path.empty() && column.shape != nullptr) {
    const std::string_view step = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(step.size() + 1, path.size()));
    const Field* const field = column.shape->find_field(step);
    column.shape = field != nullptr ? &shape_of(*field->type) : nullptr;
    if (field != nullptr) column.offset += field->offset;
  }
  return column;
}

/// Reads an exported file into a WorldBuilder. Values are read into the types that the file's
/// manifest describes, where every field lies at an offset, and the loader converts them
/// afterwards. It keeps the first problem, and reads nothing after that.
class Importer {
 public:
  Importer(Database& database, Loader& loader, std::uint64_t size) noexcept
      : database_(database), loader_(loader), size_(size) {}

  Result<void> run() {
    std::string text;
    each_row("inlay_state", "value", "WHERE name = 'manifest'",
             [&](const Cells& row) { text = text_in(row[0]); });
    if (problem_) return loader_.error("it is not a save: " + problem_->what);
    const Result<Manifest> manifest = parse_manifest(text);
    if (!manifest) return loader_.error(manifest.error().what());
    loader_.always_convert();
    const Result<WorldBuilder*> builder = loader_.begin(*manifest, size_, "SQLite");
    if (!builder) return builder.error();
    builder_ = *builder;
    for (const Table& table : builder_->tables()) positions_.emplace(table.name, positions_.size());

    read_entities();
    read_nans();
    read_components();
    each_row("resources", "name, value", "", [&](const Cells& row) { read_resource(row); });
    each_row("inlay_state", "name, value", "WHERE name <> 'manifest'",
             [&](const Cells& row) { read_resource(row); });
    each_row("inlay_marks", "mark, entity", "", [&](const Cells& row) { read_mark(row); });
    return problem_ ? loader_.error(problem_->what) : Result<void>();
  }

 private:
  /// The SQL table of a component or a relation, as inlay_columns describes it.
  struct StoredTable {
    /// Among the builder's tables.
    std::size_t position = 0;
    std::string name;
    std::vector<SqlColumn> fields;
    /// The fields' column names for a SELECT, each after a comma.
    std::string columns;
  };

  void report(std::string what) {
    if (!problem_) problem_ = Problem{std::move(what)};
  }

  /// Reports the error, if any. False if anything has gone wrong so far.
  template <class T>
  bool ok(const Result<T>& result) {
    if (!result) report(result.error().what());
    return !problem_;
  }

  /// Says which table the problem is in, if there is a problem.
  void blame(const std::string& table) {
    if (!problem_) return;
    problem_->what = "table " + shown(table) + ": " + as_sentence(problem_->what);
  }

  Entity handle_in(const Value& cell) {
    const std::optional<Entity> entity = entity_in(cell);
    if (!entity) report("expected an entity, not " + shown(text_in(cell)) + '.');
    return entity.value_or(Entity{});
  }

  /// Calls `read(cells)` for each row, until there is a problem.
  template <class Read>
  void each_row(const std::string& table, const std::string& columns, const char* clause,
                Read read) {
    if (problem_) return;
    Result<Statement> statement =
        database_.prepare("SELECT " + columns + " FROM " + quote_name(table) + ' ' + clause);
    for (Cells cells; ok(statement);) {
      if (const Result<bool> stepped = statement->step(); !ok(stepped) || !*stepped) break;
      statement->read(cells);
      if (++rows_ % 65'536 == 0) {
        loader_.report(
            std::min(20 * static_cast<double>(rows_) / static_cast<double>(size_), 0.99));
      }
      // Each row takes some bytes of an honest file, so a damaged one cannot go round for ever.
      rows_ <= size_ ? read(cells) : report("it has more rows than its size allows.");
    }
    blame(table);
  }

  Result<std::size_t> table_named(const std::string& name) const {
    if (const auto found = positions_.find(name); found != positions_.end()) return found->second;
    return Error(shown(name) + " is not in the manifest.");
  }

  void read_slot_run(const Cells& row) {
    const std::optional<Entity> first = entity_in(row[0]);
    const auto count = integer_in(row[1], 1, longest_dead_run);
    if (!first || !count || !builder_->budget().spend(*count / 64 + 2, 64))
      return report("a run of slots is not valid.");
    slot_runs_.emplace_back(*first, static_cast<std::uint32_t>(*count));
    if (const auto kind = integer_in(row[2], 0, UINT32_MAX)) {
      const std::uint64_t last = first->index() + *count - 1;
      for (std::uint64_t block = block_of(first->index()); block <= last / slots_per_block; ++block)
        kinds_[block] = *kind;
    }
  }

  void read_entity(const Cells& row) {
    const Entity entity = handle_in(row[0]);
    const Entity parent_entity = handle_in(row[2]);
    const auto found = kinds_.find(block_of(entity.index()));
    const auto kind = found != kinds_.end() ? std::optional(found->second) : std::nullopt;
    if (problem_ || !ok(builder_->add_entity(entity, kind))) return;
    World& world = builder_->world();
    if (!row[1].is_null()) world.set_name(entity, text_in(row[1]));
    if (parent_entity) {
      world.set(entity, Child{parent_entity});
      world.set(entity, Siblings{{}, entity_in(row[3]).value_or(Entity{})});
    }
    if (row[4] == 1) world.disable(entity);
    if (!row[4].is_null() && row[4] != 0 && row[4] != 1)
      report("entity " + to_string(entity) + ": disabled is 0 or 1.");
  }

  /// A slot that has no row in `entities`, perhaps since a tool deleted it, is dead.
  void read_entities() {
    each_row("inlay_slots", "first, count, kind", "",
             [&](const Cells& row) { read_slot_run(row); });
    each_row("entities", "id, name, parent, next_sibling, disabled", "",
             [&](const Cells& row) { read_entity(row); });
    const auto is_free = [&](std::uint64_t index) {
      return index >= most_slots ||
             entity_at(builder_->world(), static_cast<std::uint32_t>(index)).generation() == 0;
    };
    for (const auto& [first, count] : slot_runs_) {
      for (std::uint32_t start = 0, end = 0; !problem_ && start < count; start = ++end) {
        while (end < count && is_free(std::uint64_t{first.index()} + end)) ++end;
        if (end > start)
          ok(builder_->add_dead(Entity::from_bits(first.bits() + start), end - start));
      }
    }
  }

  /// Only an export with `nan_as_null` has this table. In another, a component may have its name.
  void read_nans() {
    bool found = false;
    each_row("sqlite_master", "name",
             R"(WHERE name = 'inlay_nans' AND name NOT IN (SELECT "table" FROM inlay_columns))",
             [&](const Cells&) { found = true; });
    if (!found) return;
    each_row("inlay_nans", R"("table", "column", entity, target, value)", "",
             [&](const Cells& row) {
               nans_[{text_in(row[0]), text_in(row[1])}][{handle_in(row[2]), handle_in(row[3])}] =
                   row[4];
             });
  }

  /// What a NULL in a table's column stands for: a NaN that the export moved aside, or itself.
  [[nodiscard]] Value behind_null(const std::string& table, const SqlColumn& column, Entity owner,
                                  Entity target) const {
    const auto listed = nans_.find({table, column.name});
    if (listed == nans_.end()) return {};
    const auto nan = listed->second.find({owner, target});
    return nan != listed->second.end() ? nan->second : Value();
  }

  void read_components() {
    std::map<std::size_t, StoredTable> tables;
    each_row("inlay_columns", R"(component, "table", "column", field)", "", [&](const Cells& row) {
      const std::string name = text_in(row[0]);
      const auto position = table_named(positions_.contains(name) ? name : "links<" + name + '>');
      if (!ok(position)) return;
      const Table& own = builder_->tables()[*position];
      if (own.key.role > StorageRole::links) return report(own.name + " is no component.");
      StoredTable& table = tables[*position];
      table.position = *position;
      table.name = text_in(row[1]);
      if (row[3].is_null()) return;
      table.fields.push_back(field_at(*own.subject, text_in(row[2]), text_in(row[3])));
      table.columns += ", " + quote_name(table.fields.back().name);
      if (table.fields.back().shape == nullptr)
        report(name + " has no field " + shown(text_in(row[3])) + '.');
    });
    for (const auto& [position, table] : tables)
      builder_->tables()[position].key.role == StorageRole::links ? read_links(table)
                                                                  : read_values(table);
  }

  /// The fields' cells are the last of the row. Only a link has a `target`.
  void fill(void* value, const StoredTable& table, const Cells& row, Entity owner,
            Entity target = {}) {
    const Value* cell = row.data() + row.size() - table.fields.size();
    for (const SqlColumn& field : table.fields) {
      const Value nan = cell->is_null() ? behind_null(table.name, field, owner, target) : Value();
      const Outcome problem = write_cell(*field.shape, static_cast<char*>(value) + field.offset,
                                         nan.is_null() ? *cell : nan, builder_->budget());
      ++cell;
      if (problem) return report(problem->text("entity " + to_string(owner) + ": " + field.name));
    }
  }

  void read_values(const StoredTable& table) {
    each_row(table.name, "entity" + table.columns, "", [&](const Cells& row) {
      const Entity entity = handle_in(row[0]);
      if (problem_) return;
      const Result<void*> value = builder_->add_value(table.position, entity);
      if (ok(value)) fill(*value, table, row, entity);
    });
  }

  void read_links(const StoredTable& table) {
    std::map<Entity, std::vector<Cells>> by_source;
    each_row(table.name, "source, target, target_place" + table.columns,
             "ORDER BY source_place NULLS LAST",
             [&](const Cells& row) { by_source[handle_in(row[0])].push_back(row); });
    for (const auto& [source, rows] : by_source) {
      if (problem_) return;
      add_links(table, source, rows);
      blame(table.name);
    }
  }

  void add_links(const StoredTable& table, Entity source, const std::vector<Cells>& rows) {
    const Table& own = builder_->tables()[table.position];
    const Result<void*> links = builder_->add_value(table.position, source);
    if (!ok(links)) return;
    if (own.subject->binding.relation->to_many) {
      const Outcome problem =
          resize_container(*own.shape, *links, rows.size(), &builder_->budget());
      if (problem) return report(problem->what);
    } else if (rows.size() != 1) {
      return report(to_string(source) + " may have only one such link.");
    }
    const Cells* row = rows.data();
    for (const LinkView& link : links_in(*own.subject, *links)) {
      *link.target = entity_in((*row)[1]).value_or(Entity{});
      *link.place =
          static_cast<std::uint32_t>(integer_in((*row)[2], 0, UINT32_MAX).value_or(UINT32_MAX));
      fill(link.data, table, *row++, source, *link.target);
      if (problem_) return;
    }
  }

  void read_resource(const Cells& row) {
    const Result<std::size_t> table = table_named(text_in(row[0]));
    const Result<void*> place = table ? builder_->add_resource(*table) : table.error();
    if (!ok(place)) return;
    const Table& own = builder_->tables()[*table];
    if (const Outcome problem = write_json_cell(*own.shape, *place, row[1], builder_->budget()))
      report(problem->text(own.name));
  }

  void read_mark(const Cells& row) {
    const Result<std::size_t> table = table_named(text_in(row[0]));
    const Entity entity = entity_in(row[1]).value_or(Entity{});
    if (ok(table) && builder_->world().alive(entity)) ok(builder_->add_value(*table, entity));
  }

  Database& database_;
  Loader& loader_;
  std::uint64_t size_;
  WorldBuilder* builder_ = nullptr;
  std::map<std::string, std::size_t> positions_;
  Outcome problem_;
  /// The first handle of each run of slots of one generation, and its length.
  std::vector<std::pair<Entity, std::uint32_t>> slot_runs_;
  /// By block.
  std::map<std::uint64_t, std::uint64_t> kinds_;
  /// By table and column, and then by entity and target.
  std::map<std::pair<std::string, std::string>, std::map<std::pair<Entity, Entity>, Value>> nans_;
  std::uint64_t rows_ = 0;
};

/// Importing only reads.
int authorise_import(void*, int action, const char*, const char*, const char*,
                     const char*) noexcept {
  return action == SQLITE_SELECT || action == SQLITE_READ ? SQLITE_OK : SQLITE_DENY;
}

/// Why SQLite cannot start to read a file.
std::string why_unreadable(const Database& database, const Error& error) {
  const std::string cause = error.what() + std::string(".");
  switch (database.status()) {
    case SQLITE_BUSY:
      return "another program has locked it. Commit or close it there, and try again.";
    case SQLITE_READONLY:
      return "SQLite must first recover its journal or write beside it. Open it once in a tool "
             "such as sqlite3, in a folder that can be written.";
    case SQLITE_NOTADB:
      return "it is not an SQLite file. If it is a binary or JSON save, call load or open_save.";
    default:
      return "cannot read it: " + cause;
  }
}

Result<void> read_sqlite(const std::filesystem::path& path, Loader& loader) {
  std::error_code unknown;
  std::uint64_t size = std::filesystem::file_size(path, unknown);
  if (unknown && exists(path, unknown)) return loader.error("it is not an ordinary file.");
  // Only SQLite opens a readable file: closing it here would drop the POSIX locks of every
  // connection to it in this process.
  Result<Database> database = Database::open(path, Database::Mode::read);
  if (!database || path.empty()) {
    if (!open_file(path, "rb")) return file_error(path, "cannot open it");
    return loader.error(std::string("cannot open it: ") + database.error().what() + '.');
  }
  // In WAL mode, the latest pages are in the log.
  const std::uint64_t logged =
      std::filesystem::file_size(std::filesystem::canonical(path, unknown) += "-wal", unknown);
  if (!unknown) size += logged;
  if (size > loader.options().max_bytes) {
    return loader.error("it is larger than the limit. See LoadOptions::max_bytes.");
  }
  sqlite3_drop_modules(database->get(), nullptr);
  sqlite3_limit(database->get(), SQLITE_LIMIT_LENGTH,
                static_cast<int>(std::min<std::uint64_t>(size + 4096, INT32_MAX)));
  // One transaction, so that a tool that is writing cannot change the file between tables.
  if (const Result<void> begun = database->execute("BEGIN; SELECT 1 FROM sqlite_master"); !begun)
    return loader.error(why_unreadable(*database, begun.error()));
  sqlite3_set_authorizer(database->get(), authorise_import, nullptr);
  return Importer(*database, loader, size).run();
}

}  // namespace

Result<void> import_sqlite(World& world, const Schema& schema, const std::filesystem::path& path,
                           const LoadOptions& options) {
  require_idle(world, "import_sqlite");
  Loader loader(name_of(path), world, schema, options);
  return adopt_loaded(world, loader.finish(read_sqlite(path, loader)));
}

Result<OpenedSave> open_sqlite(const std::filesystem::path& path, const LoadOptions& options) {
  Loader loader(name_of(path), nullptr, options);
  return loader.finish_opened(read_sqlite(path, loader));
}

}  // namespace inlay
