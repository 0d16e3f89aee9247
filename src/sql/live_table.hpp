// A table over a live world, apart from how SQLite calls it.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "io/tables.hpp"
#include "sql/cells.hpp"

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

/// Why a change is refused. INSERT OR IGNORE passes over one that is a duplicate.
struct Refusal {
  std::string what;
  bool duplicate = false;
};
using Verdict = std::optional<Refusal>;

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
  Verdict add(Step step) {
    steps.emplace_back(std::move(step));
    return {};
  }
};

class LiveTable {
 public:
  LiveTable(Storage& storage, std::string own_name)
      : name(std::move(own_name)), storage_(storage) {}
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
  virtual Verdict stage(RowChange change, PendingChanges& pending) = 0;

  /// How many blocks a scan takes.
  [[nodiscard]] virtual std::uint32_t blocks() const noexcept {
    return std::max(storage_.slots >> 6, 1U);
  }
  [[nodiscard]] Storage& storage() const noexcept { return storage_; }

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
  [[nodiscard]] World& world() const noexcept { return *storage_.owner; }

  /// Appends a row for each of these slots.
  void add_rows(std::uint32_t block, Word slots, std::vector<Row>& rows) const;

  /// Reads a living entity from a cell.
  Verdict read_entity(const RowChange& change, std::size_t column, Entity& entity) const;

  /// Refuses an UPDATE that gives the column another value, and an INSERT that gives it any.
  [[nodiscard]] Verdict keep_fixed(const RowChange& change, std::size_t column) const;

  /// Tries the cells of fields on stand-ins. An INSERT must give every field of a `type` that has
  /// no default constructor.
  Verdict check_fields(const Shape& type, const RowChange& change, Budget& budget) const;

  /// Writes cells that have been checked.
  void write_fields(const RowChange& change, void* value) const;

  Storage& storage_;
};

/// The slots of a block that have the type. A world with no slots has no block zero.
inline Word slots_with(const Storage& storage, const ColumnHead& column, std::uint32_t block) {
  return block < storage.slots >> 6 ? presence(column, block) : 0;
}

/// A component or a relation, and its table's name. Its id is its position plus one.
struct SqlSubject {
  const Shape* shape = nullptr;
  std::string table;

  /// What an entity holds if it has the component, or links of the relation.
  [[nodiscard]] const TypeInfo& held() const noexcept {
    return *companion_of(*shape, shape->relation != nullptr ? Keeping::links : Keeping::values)
                ->info;
  }
};

/// Stages the adding of a default value, to which `fill(value)` is applied, or a removal.
template <class Fill>
Verdict stage_addition(Storage& storage, Entity entity, const Shape& shape, PendingChanges& pending,
                       Fill fill) {
  if (!has_default(shape)) return Refusal{shape.name() + " has no default constructor."};
  return pending.add([&storage, &shape, entity, fill] {
    if (!storage.is_alive(entity)) return;
    remove_value(storage, entity, *shape.info);
    auto build = [&](void* place) {
      build_default(shape, place);
      OnExit undo([&] { destroy_default(shape, place); });
      fill(place);
      undo.cancel();
    };
    add_value(storage, entity, part_calling(*shape.info, build), "INSERT");
  });
}

std::unique_ptr<LiveTable> entity_table(Storage& storage);
std::unique_ptr<LiveTable> component_table(Storage& storage, const SqlSubject& subject);
std::unique_ptr<LiveTable> link_table(Storage& storage, const SqlSubject& subject);
std::unique_ptr<LiveTable> subject_table(Storage& storage, std::vector<SqlSubject> subjects);
std::unique_ptr<LiveTable> membership_table(Storage& storage, std::vector<SqlSubject> subjects);
std::unique_ptr<LiveTable> resource_table(Storage& storage, std::vector<const Shape*> types);

/// The types that have tables, by name: the game's, and those of the library's that an entity has.
std::vector<const Shape*> subjects_of(const Storage& storage, const Registry& registry);

struct Catalogue {
  std::vector<SqlSubject> subjects;
  /// entities, components, entity_components and resources, and then one for each subject.
  std::vector<std::unique_ptr<LiveTable>> tables;
  static constexpr std::size_t fixed_tables = 4;
};

/// `resources` lists those of `resource_types` that the world has.
Catalogue make_catalogue(Storage& storage, const std::vector<const Shape*>& subjects,
                         std::vector<const Shape*> resource_types);

}  // namespace inlay::detail
