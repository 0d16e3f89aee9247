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

constexpr std::size_t chunk_size = 256;

/// Calls `use(entities, first_row)` for a few hundred rows at a time.
template <class Use>
void each_chunk(const HandleArray& rows, Use use) {
  std::array<Entity, chunk_size> entities;
  for (std::size_t first = 0; first < rows.size(); first += chunk_size) {
    const std::size_t count = std::min(chunk_size, rows.size() - first);
    for (std::size_t i = 0; i < count; ++i) entities[i] = rows[first + i];
    use(std::span<const Entity>(entities).first(count), first);
  }
}

std::string row_text(const HandleArray& rows, std::size_t row) {
  return "entity " + std::to_string(handle_of(rows[row])) + " in row " + std::to_string(row);
}

void require_distinct(const HandleArray& rows) {
  std::size_t row = 1;
  while (row < rows.size() && rows[row - 1].index() < rows[row].index()) ++row;
  if (row >= rows.size()) return;
  std::vector<Handle> sorted(rows.size());
  for (row = 0; row < rows.size(); ++row) sorted[row] = handle_of(rows[row]);
  std::ranges::sort(sorted);
  const auto twice = std::ranges::adjacent_find(sorted);
  if (twice == sorted.end()) return;
  throw Error("entity " + std::to_string(*twice) + " has more than one row.");
}

/// Writes one component's columns to entities that exist.
class ComponentWriter {
 public:
  ComponentWriter(World& world, const Columns& columns, const HandleArray& rows,
                  Absent absent) noexcept
      : world_(world), columns_(columns), rows_(rows), absent_(absent) {}

  void check() {
    if (absent_ == Absent::skip && !columns_.uses_values()) return;
    std::array<const void*, chunk_size> values;
    each_chunk(rows_, [&](std::span<const Entity> entities, std::size_t first) {
      dynamic::try_get_many(world_, entities, type(), std::span(values).first(entities.size()));
      for (std::size_t i = 0; i < entities.size(); ++i) {
        const void* const value = values[i] != nullptr ? values[i] : stand_in(first + i);
        if (value != nullptr && columns_.uses_values()) columns_.check(value, first + i);
      }
    });
  }

  void write() const {
    std::array<void*, chunk_size> room;
    each_chunk(rows_, [&](std::span<const Entity> entities, std::size_t first) {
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
    if (!world_.alive(rows_[row])) throw Error(row_text(rows_, row) + " is not alive.");
    if (absent_ == Absent::refuse) {
      throw Error(row_text(rows_, row) + " has no " + type().name() + ". Pass add=True to add it.");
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
  const HandleArray& rows_;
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
  const HandleArray entities(handles, true);
  const std::size_t rows = entities.size();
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
    copy_slots(reinterpret_cast<const char*>(own.data()), sizeof(Handle), slots, entities.rows(),
               row);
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
  const HandleArray rows(handles);
  const std::vector<Columns> all = columns_of(session, table, rows.size(), Direction::from_python);
  std::vector<ComponentWriter> writers;
  writers.reserve(all.size());
  for (const Columns& columns : all)
    writers.emplace_back(session.world, columns, rows, absent).check();
  require_distinct(rows);
  for (const ComponentWriter& writer : writers) writer.write();
}

}  // namespace inlay::python
