#include <inlay/relation/hierarchy.hpp>
#include <inlay/sql/sqlite_file.hpp>

#include "io/internal/filling.hpp"
#include "io/internal/loader.hpp"
#include "reflect/internal/naming.hpp"
#include "reflect/internal/scalars.hpp"
#include "sql/cells.hpp"
#include "sql/database.hpp"
#include "support/files.hpp"

namespace inlay {

using namespace detail;

namespace {

using Cells = std::vector<Value>;

std::string text_in(const Value& cell) {
  const auto* const text = cell.get_if<std::string>();
  return text != nullptr ? *text : cell.is_null() ? "" : to_string(cell);
}

Result<Entity> handle_in(const Value& cell) {
  if (const std::optional<Entity> entity = entity_in(cell)) return *entity;
  return Error("expected an entity, not " + shown(text_in(cell)) + '.');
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

/// Reads into the save's own types, whose every field lies at an offset.
class Importer {
 public:
  Importer(Database& database, Loader& loader, std::uint64_t size) noexcept
      : database_(database), loader_(loader), size_(size) {}

  Result<void> run() {
    std::string text;
    const Result<void> found = each_row(
        "inlay_state", "value",
        [&](const Cells& row) {
          text = text_in(row[0]);
          return Result<void>();
        },
        "WHERE name = 'manifest'");
    if (!found) return loader_.error(std::string("it is not a save: ") + found.error().what());
    const Result<Manifest> manifest = parse_manifest(text);
    if (!manifest) return loader_.error(manifest.error().what());
    loader_.always_convert();
    const Result<WorldBuilder*> builder = loader_.begin(*manifest, size_, "SQLite");
    if (!builder) return builder.error();
    builder_ = *builder;
    for (const Table& table : builder_->tables()) positions_.emplace(table.name, positions_.size());

    for (const auto step :
         {&Importer::read_slots, &Importer::read_entities, &Importer::read_nans,
          &Importer::read_subjects, &Importer::read_resources, &Importer::read_marks}) {
      if (const Result<void> done = (this->*step)(); !done)
        return loader_.error(done.error().what());
    }
    return {};
  }

 private:
  /// A run of slots of one generation.
  struct Slots {
    Entity first;
    std::uint32_t count = 0;
  };

  /// Calls `read(cells)` for each row. An error names the table.
  template <class Read>
  Result<void> each_row(const std::string& table, const std::string& columns, Read read,
                        const char* clause = "") {
    const auto refuse = [&](const Error& error) {
      const std::string_view what = error.what();
      return Error("table " + shown(table) + ": " + error.what() +
                   (what.find_last_of(".?") + 1 == what.size() ? "" : "."));
    };
    Result<Statement> statement =
        database_.prepare("SELECT " + columns + " FROM " + quote_name(table) + ' ' + clause);
    if (!statement) return refuse(statement.error());
    for (Cells cells;;) {
      const Result<bool> stepped = statement->step();
      if (!stepped) return refuse(stepped.error());
      if (!*stepped) return {};
      statement->read(cells);
      // Each row takes some bytes of an honest file, so a damaged one cannot go round for ever.
      if (++rows_ > size_) return refuse(Error("it has more rows than its size allows."));
      if (rows_ % 65'536 == 0) {
        loader_.report(
            std::min(20 * static_cast<double>(rows_) / static_cast<double>(size_), 0.99));
      }
      if (const Result<void> done = read(cells); !done) return refuse(done.error());
    }
  }

  Result<std::size_t> table_named(const std::string& name) const {
    if (const auto found = positions_.find(name); found != positions_.end()) return found->second;
    return Error(shown(name) + " is not in the manifest.");
  }

  Result<void> read_slots() {
    return each_row("inlay_slots", "first, count, kind", [&](const Cells& row) -> Result<void> {
      const std::optional<Entity> first = entity_in(row[0]);
      const auto count = integer_in(row[1], 1, longest_dead_run);
      if (!first || !count || !builder_->budget().spend(*count / 64 + 2, 64)) {
        return Error("a run of slots is not valid.");
      }
      slots_.push_back({*first, static_cast<std::uint32_t>(*count)});
      if (const auto kind = integer_in(row[2], 0, UINT32_MAX)) {
        const std::uint64_t last = first->index() + *count - 1;
        for (std::uint64_t block = first->index() >> 6; block <= last >> 6; ++block)
          kinds_[block] = *kind;
      }
      return {};
    });
  }

  Result<void> read_entity(const Cells& row) {
    const Result<Entity> entity = handle_in(row[0]);
    const Result<Entity> above = handle_in(row[2]);
    if (!entity || !above) return entity ? above.error() : entity.error();
    const auto kind = kinds_.find(block_of(entity->index()));
    Result<void> added = builder_->add_entity(
        *entity, kind != kinds_.end() ? std::optional(kind->second) : std::nullopt);
    if (!added) return added;
    World& world = builder_->world();
    if (!row[1].is_null()) world.set_name(*entity, text_in(row[1]));
    if (*above) {
      world.set(*entity, Child{*above});
      world.set(*entity, Siblings{{}, entity_in(row[3]).value_or(Entity{})});
    }
    if (row[4] == 1) world.disable(*entity);
    if (row[4].is_null() || row[4] == 0 || row[4] == 1) return {};
    return Error("entity " + to_string(*entity) + ": disabled is 0 or 1.");
  }

  /// A slot that has no row in `entities`, perhaps since a tool deleted it, is dead.
  Result<void> read_entities() {
    Result<void> done = each_row("entities", "id, name, parent, next_sibling, disabled",
                                 [&](const Cells& row) { return read_entity(row); });
    const World& world = builder_->world();
    const auto is_free = [&](std::uint64_t index) {
      return index >= most_slots ||
             entity_at(world, static_cast<std::uint32_t>(index)).generation() == 0;
    };
    for (const Slots& run : slots_) {
      for (std::uint32_t start = 0, end = 0; done && start < run.count; start = ++end) {
        while (end < run.count && is_free(std::uint64_t{run.first.index()} + end)) ++end;
        if (end > start)
          done = builder_->add_dead(Entity::from_bits(run.first.bits() + start), end - start);
      }
    }
    return done;
  }

  /// Only an export with `nan_as_null` has this table. In another, a component may have its name.
  Result<void> read_nans() {
    const auto read = [&](const Cells& row) -> Result<void> {
      const Result<Entity> entity = handle_in(row[2]);
      const Result<Entity> target = handle_in(row[3]);
      if (!entity || !target) return entity ? target.error() : entity.error();
      nans_[{text_in(row[0]), text_in(row[1])}][{*entity, *target}] = row[4];
      return {};
    };
    bool found = false;
    const Result<void> done = each_row(
        "sqlite_master", "name",
        [&](const Cells&) {
          found = true;
          return Result<void>();
        },
        R"(WHERE name = 'inlay_nans' AND name NOT IN (SELECT "table" FROM inlay_columns))");
    return found ? each_row("inlay_nans", R"("table", "column", entity, target, value)", read)
                 : done;
  }

  /// What a NULL in a table's column stands for: a NaN that the export moved aside, or itself.
  [[nodiscard]] Value behind_null(const std::string& table, const SqlColumn& column, Entity owner,
                                  Entity target) const {
    const auto listed = nans_.find({table, column.name});
    if (listed == nans_.end()) return {};
    const auto nan = listed->second.find({owner, target});
    return nan != listed->second.end() ? nan->second : Value();
  }

  Result<void> read_subjects() {
    struct Subject {
      std::string table;
      std::vector<SqlColumn> fields;
    };
    std::map<std::size_t, Subject> subjects;
    Result<void> done = each_row(
        "inlay_columns", R"(component, "table", "column", field)",
        [&](const Cells& row) -> Result<void> {
          const std::string name = text_in(row[0]);
          Result<std::size_t> table =
              table_named(positions_.contains(name) ? name : "links<" + name + '>');
          if (!table) return table.error();
          const Table& own = builder_->tables()[*table];
          if (own.key.role > StorageRole::links) return Error(own.name + " is no component.");
          Subject& subject = subjects[*table];
          subject.table = text_in(row[1]);
          if (row[3].is_null()) return {};
          subject.fields.push_back(field_at(*own.subject, text_in(row[2]), text_in(row[3])));
          if (subject.fields.back().shape != nullptr) return {};
          return Error(name + " has no field " + shown(text_in(row[3])) + '.');
        });
    for (const auto& [table, subject] : subjects) {
      std::string columns;
      for (const SqlColumn& field : subject.fields) columns += ", " + quote_name(field.name);
      const bool has_links = builder_->tables()[table].key.role == StorageRole::links;
      if (done) {
        done = (this->*(has_links ? &Importer::read_links : &Importer::read_values))(
            table, subject.table, columns, subject.fields);
      }
    }
    return done;
  }

  /// The fields' cells are the last of the row. Only a link has a `target`.
  Result<void> fill(void* value, const std::string& table, const std::vector<SqlColumn>& fields,
                    const Cells& row, Entity owner, Entity target = {}) {
    const Value* cell = row.data() + row.size() - fields.size();
    for (const SqlColumn& field : fields) {
      const Value nan = cell->is_null() ? behind_null(table, field, owner, target) : Value();
      const Outcome problem = write_cell(*field.shape, static_cast<char*>(value) + field.offset,
                                         nan.is_null() ? *cell : nan, builder_->budget());
      ++cell;
      if (problem) return problem->error("entity " + to_string(owner) + ": " + field.name);
    }
    return {};
  }

  Result<void> read_values(std::size_t table, const std::string& name, const std::string& columns,
                           const std::vector<SqlColumn>& fields) {
    return each_row(name, "entity" + columns, [&](const Cells& row) -> Result<void> {
      const Result<Entity> entity = handle_in(row[0]);
      if (!entity) return entity.error();
      const Result<void*> value = builder_->add_value(table, *entity);
      if (!value) return value.error();
      return fill(*value, name, fields, row, *entity);
    });
  }

  Result<void> read_links(std::size_t table, const std::string& name, const std::string& columns,
                          const std::vector<SqlColumn>& fields) {
    std::map<Entity, std::vector<Cells>> by_source;
    Result<void> done = each_row(
        name, "source, target, target_place" + columns,
        [&](const Cells& row) -> Result<void> {
          const Result<Entity> source = handle_in(row[0]);
          if (!source) return source.error();
          by_source[*source].push_back(row);
          return {};
        },
        "ORDER BY source_place NULLS LAST");
    for (const auto& [source, rows] : by_source) {
      const Result<void> added = done ? add_links(table, name, source, rows, fields) : done;
      if (done && !added) done = Error("table " + shown(name) + ": " + added.error().what());
    }
    return done;
  }

  Result<void> add_links(std::size_t table, const std::string& name, Entity source,
                         const std::vector<Cells>& rows, const std::vector<SqlColumn>& fields) {
    const Table& own = builder_->tables()[table];
    const Result<void*> kept = builder_->add_value(table, source);
    if (!kept) return kept.error();
    if (own.subject->binding.relation->to_many) {
      const Outcome problem = make_room_in(*own.shape, *kept, rows.size(), builder_->budget());
      if (problem) return Error(problem->what);
    } else if (rows.size() != 1) {
      return Error(to_string(source) + " may have only one such link.");
    }
    const Cells* row = rows.data();
    for (const LinkView& link : links_in(*own.subject, *kept)) {
      *link.target = entity_in((*row)[1]).value_or(Entity{});
      *link.place =
          static_cast<std::uint32_t>(integer_in((*row)[2], 0, UINT32_MAX).value_or(UINT32_MAX));
      if (Result<void> filled = fill(link.data, name, fields, *row++, source, *link.target);
          !filled)
        return filled;
    }
    return {};
  }

  Result<void> read_resources() {
    const auto read = [&](const Cells& row) -> Result<void> {
      const Result<std::size_t> table = table_named(text_in(row[0]));
      if (!table) return table.error();
      const Result<void*> place = builder_->add_resource(*table);
      if (!place) return place.error();
      const Table& own = builder_->tables()[*table];
      const Outcome problem = write_json_cell(*own.shape, *place, row[1], builder_->budget());
      return problem ? problem->error(own.name) : Result<void>();
    };
    const Result<void> done = each_row("resources", "name, value", read);
    return done ? each_row("inlay_state", "name, value", read, "WHERE name <> 'manifest'") : done;
  }

  Result<void> read_marks() {
    return each_row("inlay_marks", "mark, entity", [&](const Cells& row) -> Result<void> {
      const Result<std::size_t> table = table_named(text_in(row[0]));
      if (!table) return table.error();
      const Entity entity = entity_in(row[1]).value_or(Entity{});
      if (!builder_->world().alive(entity)) return {};
      const Result<void*> added = builder_->add_value(*table, entity);
      return added ? Result<void>() : added.error();
    });
  }

  Database& database_;
  Loader& loader_;
  std::uint64_t size_;
  WorldBuilder* builder_ = nullptr;
  std::map<std::string, std::size_t> positions_;
  std::vector<Slots> slots_;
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
             "such "
             "as sqlite3, in a folder that can be written.";
    case SQLITE_NOTADB:
      return "it is not a save: " + cause;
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
  Loader loader(name_of(path), &registry_of(schema), options);
  return adopt_loaded(world, loader.finish(read_sqlite(path, loader)));
}

Result<OpenedSave> open_sqlite(const std::filesystem::path& path, const LoadOptions& options) {
  Loader loader(name_of(path), nullptr, options);
  return loader.finish_opened(read_sqlite(path, loader));
}

}  // namespace inlay
