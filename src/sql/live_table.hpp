// A world's data as tables of rows and cells. Nothing here calls SQLite: virtual_table.cpp shows
// these tables to it, and export.cpp copies them to a file.
//
// A live table holds no copy of the world. It lists rows a block at a time, and reads a cell from
// the world when asked for it.
//
// Writes are staged. SQLite reports changed rows one by one while it is still reading, and may fail
// halfway. So `stage` only checks a change and queues a step that will make it. Once the whole
// statement has succeeded, SqlSession runs the steps. That is why a statement sees the world as it
// was, and changes all its rows or none.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "io/internal/tables.hpp"
#include "sql/cells.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

/// Identifies a row. `part` tells apart the rows of a table that share an entity, or that have
/// none.
struct Row {
  Entity entity;
  std::uint32_t part = 0;
};

/// An INSERT has only `cells`, a DELETE only `row`, and an UPDATE both.
struct RowChange {
  std::optional<Row> row;
  /// By column. Empty for one that is not set, as most NULLs of an INSERT are not.
  std::vector<std::optional<Value>> cells;
  /// For INSERT OR REPLACE.
  bool replaces = false;
};

/// Refuses a change in the way that INSERT OR IGNORE passes over.
inline Problem duplicate(std::string what) {
  return {.what = std::move(what), .is_duplicate = true};
}

/// The changes of one statement, checked but not yet made.
struct StagedChanges {
  /// Observers run between steps, so each step must check that its entities still exist.
  std::vector<Function<void()>> steps;
  /// The keys of the rows that it inserts.
  std::set<std::pair<Entity, std::uint64_t>> inserted;
  /// New parents by child, or null for none. They are checked for cycles and applied together.
  std::map<Entity, Entity> parents;
  std::vector<Entity> spawned;
  Budget budget{0};
  /// Set by a step whose value is refused after all: a `from` need not answer the same twice.
  Outcome refusal;

  /// A step passes what it has written through this.
  Outcome note(Outcome problem) {
    if (problem) refusal = problem;
    return problem;
  }

  template <class Step>
  Outcome add(Step step) {
    steps.emplace_back(std::move(step));
    return {};
  }
};

class LiveTable {
 public:
  LiveTable(World& world, std::string own_name)
      : name(std::move(own_name)), world_(world, "Sql::run") {}
  LiveTable(const LiveTable&) = delete;
  LiveTable& operator=(const LiveTable&) = delete;
  virtual ~LiveTable() = default;

  /// Called before each statement. Returns roughly how many rows there are.
  virtual std::size_t refresh() = 0;

  /// Appends the rows of one block of entities. A table whose rows belong to none has one block.
  virtual void scan(std::uint32_t block, std::vector<Row>& rows) const = 0;

  /// Appends the rows that have this handle in one of the `keys`.
  virtual void find(std::size_t /*column*/, Entity /*key*/, std::vector<Row>& /*rows*/) {}

  [[nodiscard]] virtual Value cell(Row row, std::size_t column) const = 0;

  /// The row that an INSERT or an UPDATE has written, unless it has gone since. `key` has the cells
  /// of the primary key, as the statement gave them.
  [[nodiscard]] virtual std::optional<Row> find_written(std::span<const Value> key);

  /// Checks a change, and adds it to `staged`. The world stays as it is.
  virtual Outcome stage(RowChange change, StagedChanges& staged) = 0;

  /// How many blocks a scan takes.
  [[nodiscard]] std::uint32_t blocks() const noexcept {
    return keys.empty() ? 1 : std::max(detail::block_count(world()), 1U);
  }
  [[nodiscard]] World& world() const { return *world_; }

  /// Whether the first column is a handle that tells rows apart. It is then the rowid too.
  [[nodiscard]] bool has_row_per_entity() const noexcept {
    return primary_key_size == 1 && !keys.empty();
  }

  /// How many columns there are before the hidden ones.
  [[nodiscard]] std::size_t shown_columns() const noexcept {
    return static_cast<std::size_t>(std::ranges::find_if(columns, &SqlColumn::is_part) -
                                    columns.begin());
  }

  /// `"name"(columns)`, for CREATE TABLE: of a virtual table, or of an ordinary one in a file.
  [[nodiscard]] std::string declaration(bool for_file) const;

  std::string name;
  std::vector<SqlColumn> columns;
  /// The columns that `find` takes, the most selective first. Empty if rows belong to no entity.
  std::vector<std::size_t> keys;
  /// How many of the first columns tell rows apart.
  std::size_t primary_key_size = 1;
  /// For the cells that are JSON. Each statement sets it.
  JsonHandles json_handles = JsonHandles::text;

 protected:
  /// Appends a row for each of these slots.
  void add_rows(std::uint32_t block, Word slots, std::vector<Row>& rows,
                std::uint32_t part = 0) const;

  /// Reads a living entity from a cell.
  Outcome read_entity(const RowChange& change, std::size_t column, Entity& entity) const;

  /// Refuses an UPDATE that gives the column another value, and an INSERT that gives it any.
  [[nodiscard]] Outcome keep_fixed(const RowChange& change, std::size_t column) const;

  /// Checks the fields' cells by writing them to temporary values. `current` is null for an INSERT,
  /// which must give every field of a `type` that has no default constructor.
  Outcome check_fields(const Shape& type, const void* current, const RowChange& change,
                       Budget& budget) const;

  /// Writes cells that have been checked, to a live value or to a Draft and its `parts`. It fails
  /// only if a custom type refuses.
  Outcome write_fields(const RowChange& change, void* value, ZeroFilled* parts = nullptr) const;

 private:
  WorldRef world_;
};

/// A component or a relation, and its table's name. Its id is its position plus one.
struct CatalogEntry {
  const Shape* shape = nullptr;
  std::string table;
};

/// Builds a value in raw memory, which starts as its default and is passed to `fill(value, parts)`.
template <class Fill>
void build_filled(const Shape& shape, void* place, Fill fill) {
  if (ZeroFilled::applies_to(shape)) {
    Draft draft(shape);
    if (const Outcome problem = fill(draft.get(), draft.parts())) fail(problem->text(shape.name()));
    return draft.move_to(place);
  }
  build_default(shape, place);
  OnExit undo([&] { destroy_default(shape, place); });
  fill(place, nullptr);
  undo.cancel();
}

/// Stages the adding of a component, as build_filled makes it. It replaces any that the entity has.
template <class Fill>
Outcome stage_addition(World& world, Entity entity, const Shape& shape, StagedChanges& staged,
                       Fill fill) {
  return staged.add([&world, &shape, &staged, entity, fill] {
    if (!world.alive(entity)) return;
    remove_value(world, entity, *shape.binding.info);
    const auto noted = [&](void* place, ZeroFilled* parts) {
      return staged.note(fill(place, parts));
    };
    auto build = [&](void* place) { build_filled(shape, place, noted); };
    add_value(world, entity, part_calling(*shape.binding.info, build), "INSERT");
  });
}

std::unique_ptr<LiveTable> entity_table(World& world);
std::unique_ptr<LiveTable> component_table(World& world, const CatalogEntry& entry);
std::unique_ptr<LiveTable> link_table(World& world, const CatalogEntry& entry);

/// The types that have tables, by name: the game's, and those of the library's that an entity has.
std::vector<const Shape*> types_with_tables(const World& world, const Registry& registry);

/// All the tables of one world.
struct Catalog {
  std::vector<CatalogEntry> types;
  /// entities, components, entity_components and resources, and then one for each type.
  std::vector<std::unique_ptr<LiveTable>> tables;
  static constexpr std::size_t fixed_tables = 4;
};

/// `resources` lists those of `resource_types` that the world has.
Catalog make_catalog(World& world, const std::vector<const Shape*>& types,
                     std::vector<const Shape*> resource_types);

/// Appends components, entity_components and resources.
void add_listing_tables(World& world, std::vector<const Shape*> resource_types, Catalog& catalog);

}  // namespace inlay::detail
