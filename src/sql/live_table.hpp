// A table over a live world, apart from how SQLite calls it.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "io/internal/tables.hpp"
#include "sql/cells.hpp"
#include "support/problem.hpp"

namespace inlay::detail {

/// Which row. Within a table, the entity's index and `part` tell it from every other.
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

/// What one statement will do, once all of it has been found to be allowed.
struct PendingChanges {
  std::vector<Function<void()>> steps;
  /// The keys of the rows that it inserts.
  std::set<std::pair<Entity, std::uint64_t>> inserted;
  /// By child. Null makes it a root.
  std::map<Entity, Entity> parents;
  std::vector<Entity> spawned;
  Budget budget{0};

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

  /// Checks a change, and adds it to `pending`. The world stays as it is.
  virtual Outcome stage(RowChange change, PendingChanges& pending) = 0;

  /// How many blocks a scan takes.
  [[nodiscard]] virtual std::uint32_t blocks() const noexcept {
    return std::max(detail::block_count(world()), 1U);
  }
  [[nodiscard]] World& world() const { return *world_; }

  /// Whether the first column is a handle that tells rows apart. It is then the rowid too.
  [[nodiscard]] bool has_row_per_entity() const noexcept {
    return primary_key_size == 1 && !keys.empty();
  }

  /// `"name"(columns)`, for CREATE TABLE.
  [[nodiscard]] std::string declaration(bool with_primary_key) const;

  std::string name;
  std::vector<SqlColumn> columns;
  /// The columns that `find` takes, the most selective first.
  std::vector<std::size_t> keys;
  /// How many of the first columns tell rows apart.
  std::size_t primary_key_size = 1;

 protected:
  /// Appends a row for each of these slots.
  void add_rows(std::uint32_t block, Word slots, std::vector<Row>& rows) const;

  /// Reads a living entity from a cell.
  Outcome read_entity(const RowChange& change, std::size_t column, Entity& entity) const;

  /// Refuses an UPDATE that gives the column another value, and an INSERT that gives it any.
  [[nodiscard]] Outcome keep_fixed(const RowChange& change, std::size_t column) const;

  /// Tries the cells of fields on stand-ins. An INSERT must give every field of a `type` that has
  /// no default constructor.
  Outcome check_fields(const Shape& type, const RowChange& change, Budget& budget) const;

  /// Writes cells that have been checked.
  void write_fields(const RowChange& change, void* value) const;

  WorldRef world_;
};

/// A component or a relation, and its table's name. Its id is its position plus one.
struct SqlSubject {
  const Shape* shape = nullptr;
  std::string table;

  /// What an entity holds if it has the component, or links of the relation.
  [[nodiscard]] const TypeInfo& held() const noexcept {
    return *auxiliary_of(*shape, shape->binding.relation != nullptr ? StorageRole::links
                                                                    : StorageRole::values)
                ->binding.info;
  }
};

/// Stages the adding of a default value, to which `fill(value)` is applied, or a removal.
template <class Fill>
Outcome stage_addition(World& world, Entity entity, const Shape& shape, PendingChanges& pending,
                       Fill fill) {
  if (!has_default(shape)) return Problem{shape.name() + " has no default constructor."};
  return pending.add([&world, &shape, entity, fill] {
    if (!world.alive(entity)) return;
    remove_value(world, entity, *shape.binding.info);
    auto build = [&](void* place) {
      build_default(shape, place);
      OnExit undo([&] { destroy_default(shape, place); });
      fill(place);
      undo.cancel();
    };
    add_value(world, entity, part_calling(*shape.binding.info, build), "INSERT");
  });
}

std::unique_ptr<LiveTable> entity_table(World& world);
std::unique_ptr<LiveTable> component_table(World& world, const SqlSubject& subject);
std::unique_ptr<LiveTable> link_table(World& world, const SqlSubject& subject);
std::unique_ptr<LiveTable> subject_table(World& world, std::vector<SqlSubject> subjects);
std::unique_ptr<LiveTable> membership_table(World& world, std::vector<SqlSubject> subjects);
std::unique_ptr<LiveTable> resource_table(World& world, std::vector<const Shape*> types);

/// The types that have tables, by name: the game's, and those of the library's that an entity has.
std::vector<const Shape*> subjects_of(const World& world, const Registry& registry);

struct Catalogue {
  std::vector<SqlSubject> subjects;
  /// entities, components, entity_components and resources, and then one for each subject.
  std::vector<std::unique_ptr<LiveTable>> tables;
  static constexpr std::size_t fixed_tables = 4;
};

/// `resources` lists those of `resource_types` that the world has.
Catalogue make_catalogue(World& world, const std::vector<const Shape*>& subjects,
                         std::vector<const Shape*> resource_types);

}  // namespace inlay::detail
