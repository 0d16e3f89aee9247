#include "tables.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "columns.hpp"

namespace inlay::python {
namespace {

using Direction = Columns::Direction;

std::vector<Columns> columns_of(Session& session, const py::dict& table, std::size_t rows,
                                Direction direction) {
  std::vector<Columns> all;
  all.reserve(table.size());
  for (const auto& [name, columns] : table) {
    const Type& component = session.component(text_from_python(name));
    all.emplace_back(component, session.leaves(component), columns.cast<py::dict>(), rows,
                     direction);
  }
  return all;
}

/// Its first terms read the components in `with`.
NamedQuery query_of(const Session& session, const py::iterable& with, const py::iterable& without) {
  const Type& disabled = session.schema.type<Disabled>();
  bool names_disabled = false;
  std::vector<QueryTerm> terms;
  const auto add = [&](const py::iterable& names, QueryTerm (*term)(const Type&)) {
    for (const py::handle name : names) {
      const Type& component = session.component(text_from_python(name));
      names_disabled = names_disabled || &component == &disabled;
      terms.push_back(term(component));
    }
  };
  add(with, QueryTerm::read);
  add(without, QueryTerm::without);
  if (!names_disabled) terms.push_back(QueryTerm::read(disabled).optional());
  return *NamedQuery::make(session.world, terms);
}

/// The handles of a write, which it visits a few hundred at a time.
class Rows {
 public:
  static constexpr std::size_t chunk_size = 256;

  explicit Rows(const py::buffer& handles)
      : size_(py::len(handles)),
        handles_(Strided::of(handles, size_, sizeof(Handle), false, holds_)) {}

  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  [[nodiscard]] Entity operator[](std::size_t row) const noexcept {
    return handles_.entity_at(row);
  }

  /// Calls `use(entities, first_row)`.
  template <class Use>
  void each_chunk(Use use) const {
    std::array<Entity, chunk_size> entities;
    for (std::size_t first = 0; first < size_; first += chunk_size) {
      const std::size_t count = std::min(chunk_size, size_ - first);
      for (std::size_t i = 0; i < count; ++i) entities[i] = (*this)[first + i];
      use(std::span<const Entity>(entities).first(count), first);
    }
  }

  [[nodiscard]] std::string describe(std::size_t row) const {
    return "entity " + std::to_string(handle_of((*this)[row])) + " in row " + std::to_string(row);
  }

  void require_distinct() const {
    std::size_t row = 1;
    while (row < size_ && (*this)[row - 1].index() < (*this)[row].index()) ++row;
    if (row >= size_) return;
    std::vector<Handle> sorted(size_);
    for (row = 0; row < size_; ++row) sorted[row] = handle_of((*this)[row]);
    std::ranges::sort(sorted);
    const auto twice = std::ranges::adjacent_find(sorted);
    if (twice == sorted.end()) return;
    throw Error("entity " + std::to_string(*twice) + " has more than one row.");
  }

 private:
  std::vector<py::buffer_info> holds_;
  std::size_t size_;
  Strided handles_;
};

/// Writes one component's columns to entities that exist.
class ComponentWriter {
 public:
  ComponentWriter(World& world, const Columns& columns, const Rows& rows, Absent absent) noexcept
      : world_(world), columns_(columns), rows_(rows), absent_(absent) {}

  void check() {
    if (absent_ == Absent::skip && !columns_.uses_values()) return;
    std::array<const void*, Rows::chunk_size> values;
    rows_.each_chunk([&](std::span<const Entity> entities, std::size_t first) {
      dynamic::try_get_many(world_, entities, type(), std::span(values).first(entities.size()));
      for (std::size_t i = 0; i < entities.size(); ++i) {
        const void* const value = values[i] != nullptr ? values[i] : stand_in(first + i);
        if (value != nullptr && columns_.uses_values()) columns_.check(value, first + i);
      }
    });
  }

  void write() const {
    std::array<void*, Rows::chunk_size> room;
    rows_.each_chunk([&](std::span<const Entity> entities, std::size_t first) {
      const std::span<void*> values = std::span(room).first(entities.size());
      dynamic::try_edit_many(world_, entities, type(), values);
      columns_.write(values, first);
      for (std::size_t i = 0; default_ && i < entities.size(); ++i) {
        // An observer of an earlier addition may have destroyed it.
        if (values[i] == nullptr && world_.alive(entities[i])) add(entities[i], first + i);
      }
    });
  }

 private:
  [[nodiscard]] const Type& type() const noexcept { return columns_.component(); }

  /// What a row whose entity lacks the component is written over, or null to skip it.
  const void* stand_in(std::size_t row) {
    if (absent_ == Absent::skip) return nullptr;
    if (!world_.alive(rows_[row])) throw Error(rows_.describe(row) + " is not alive.");
    if (absent_ == Absent::refuse) {
      throw Error(rows_.describe(row) + " has no " + type().name() + ". Pass add=True to add it.");
    }
    if (!default_) default_ = *dynamic::Object::make(type());
    return default_->ref().address();
  }

  void add(Entity entity, std::size_t row) const {
    dynamic::Object value = *dynamic::Object::make(type());
    columns_.write(value.edit().address(), 1, row);
    const bool copyable = dynamic::traits_of(type()).copyable;
    dynamic::set(
        world_, entity,
        copyable ? dynamic::Init(value.ref()) : dynamic::Init(type(), value.ref().to_value()))
        .value();
  }

  World& world_;
  const Columns& columns_;
  const Rows& rows_;
  Absent absent_;
  /// Made once a component has to be added.
  std::optional<dynamic::Object> default_;
};

}  // namespace

std::size_t count_rows(const Session& session, const py::iterable& with,
                       const py::iterable& without) {
  return query_of(session, with, without).count();
}

void read_table(Session& session, const py::dict& table, const py::iterable& without,
                const py::buffer& handles) {
  const std::size_t rows = py::len(handles);
  std::vector<py::buffer_info> holds;
  const Strided entities = Strided::of(handles, rows, sizeof(Handle), true, holds);
  std::vector<Columns> all = columns_of(session, table, rows, Direction::to_python);
  const NamedQuery query = query_of(session, table, without);
  // A finaliser or a signal handler may have run since Python counted.
  if (query.count() != rows) throw Error("the world changed while it was being read.");

  std::size_t row = 0;
  query.each_block([&](const QueryBlock& block) {
    const std::uint64_t slots = block.mask();
    // Stores to a local array cannot alias the world, so its pointers stay in registers.
    std::array<Handle, 64> own;
    each_slot(slots, [&](unsigned slot) { own[slot] = handle_of(block.entity(slot)); });
    copy_slots(reinterpret_cast<const char*>(own.data()), sizeof(Handle), slots, entities, row);
    for (std::size_t term = 0; term < all.size(); ++term) {
      all[term].read(block.values(term), slots, row);
    }
    row += static_cast<std::size_t>(std::popcount(slots));
  });
  for (Columns& columns : all) columns.finish_reading();
}

std::vector<Entity> spawn_table(Session& session, const py::dict& table, std::size_t rows) {
  const std::vector<Columns> all = columns_of(session, table, rows, Direction::from_python);
  std::vector<dynamic::Object> defaults;
  std::vector<dynamic::Init> components;
  for (const Columns& columns : all) {
    const Type& type = columns.component();
    // Copying one default is much faster than building each.
    if (dynamic::traits_of(type).trivially_copyable) {
      components.emplace_back(defaults.emplace_back(*dynamic::Object::make(type)).ref());
    } else {
      components.emplace_back(type);
    }
  }
  return *dynamic::spawn_many(session.world, rows, components,
                              [&](std::size_t component, std::size_t first, std::size_t count,
                                  void* values) { all[component].write(values, count, first); });
}

void write_table(Session& session, const py::dict& table, const py::buffer& handles,
                 Absent absent) {
  const Rows rows(handles);
  const std::vector<Columns> all = columns_of(session, table, rows.size(), Direction::from_python);
  std::vector<ComponentWriter> writers;
  writers.reserve(all.size());
  for (const Columns& columns : all)
    writers.emplace_back(session.world, columns, rows, absent).check();
  rows.require_distinct();
  for (const ComponentWriter& writer : writers) writer.write();
}

}  // namespace inlay::python
