#pragma once

#include <inlay/relation/index.hpp>
#include <inlay/spatial/detail/cell_table.hpp>
#include <inlay/spatial/detail/search_terms.hpp>

#include <optional>

namespace inlay {

/// Finds entities by the cell that they are in, on the world's GridSpace<Position>. `Terms` are
/// those of a Query: they choose the entities, and name the other components that a lookup hands
/// out. Any number of entities may share a cell.
///
/// Make one from a World, or take one as a system's parameter. An entity moves when its position is
/// written, in any way: a lookup first catches up with the positions that have changed, in constant
/// time for each. As with an Index, a write through a reference from before the last lookup needs
/// `touch`, except to a loop's own parameter. While an entity is at NaN, or outside a grid that is
/// not periodic, every lookup throws and names it.
///
/// A callback takes an optional Entity, the position, and then the other components, all const. It
/// may change the world: a lookup visits the entities that were in its cells when it began, and
/// still match when it reaches them.
///
///     inlay::Grid<Cell, inlay::With<Sheep>> sheep(world);
///     if (inlay::Entity prey = sheep.first(world.get<Cell>(wolf))) world.destroy(prey);
template <class Position, class... Terms>
class Grid {
  using Own = std::remove_const_t<Position>;
  using Set = detail::SearchTerms<Own, Terms...>;
  static_assert(Set::check() && !Set::writes,
                "inlay: a search only reads. Write const T inside a Via.");
  using Table = detail::GridTable<Own>;
  using Cell = detail::CellIn<detail::Coordinates<Own>::dimensions>;

 public:
  /// The first one of its position type starts the grid, which lasts as long as the world. That
  /// throws inside a loop.
  explicit Grid(World& world) : storage_(detail::Internals::storage(world)), table_(&start(world)) {
    detail::check_no_marks<Set>();
  }

  /// The cell's entity with the lowest index, or null. A cell outside the grid is empty.
  [[nodiscard]] INLAY_INLINE Entity first(const Own& cell) const {
    return first_of(current(false).at(detail::cell_for(cell, "first")));
  }

  [[nodiscard]] std::size_t count(const Own& cell) const {
    const detail::Occupants occupants = current(false).at(detail::cell_for(cell, "count"));
    if (takes_all()) return occupants.count;
    detail::FoundEntities found;
    table_->list(occupants, found);
    return static_cast<std::size_t>(
        std::count_if(found.begin(), found.end(),
                      [&](std::uint64_t bits) { return matches(Entity::from_bits(bits)); }));
  }

  /// Calls back for each entity in the cell, in index order.
  template <class F>
  void at(const Own& cell, F&& callback) const {
    detail::FoundEntities found;
    table_->list(current(true).at(detail::cell_for(cell, "at")), found);
    report(found, callback, typename Set::Handed{});
  }

  /// The same for each cell of a neighbourhood, row after row. On a small periodic grid, no cell is
  /// visited twice.
  ///
  ///     int alike = 0;
  ///     residents.around(home, inlay::moore(), [&](const Cell&, const Group& other) {
  ///       alike += other == own ? 1 : 0;
  ///     });
  template <class F>
  INLAY_INLINE void around(const Own& centre, Neighbourhood neighbourhood, F&& callback) const {
    detail::FoundEntities found;
    current(true).list_around(detail::cell_for(centre, "around"), neighbourhood, found);
    report(found, callback, typename Set::Handed{});
  }

  /// A cell that holds no match, each equally likely. Throws if there is none, or an axis has no
  /// size. It takes constant time, unless the grid is nearly full and some entities do not match.
  [[nodiscard]] Own random_empty(Random& random) const {
    if (const std::optional<Own> cell = try_random_empty(random)) return *cell;
    detail::fail_on_grid("random_empty", detail::type_info<Own>,
                         "every cell is occupied. Use try_random_empty if that may happen.");
  }

  /// As random_empty, but gives nothing if the grid is full.
  [[nodiscard]] std::optional<Own> try_random_empty(Random& random) const {
    const Table& table = current(false);
    const auto is_empty = [&](const Cell& cell) { return !first_of(table.at(cell)); };
    const std::optional<Cell> cell = table.random_empty(random, takes_all(), is_empty);
    if (!cell) return std::nullopt;
    return detail::moved_to_cell(Own{}, *cell);
  }

 private:
  friend struct detail::Parameter<Grid>;

  static Table& start(World& world) { return detail::ensure_resource<Table>(world, world); }

  explicit Grid(const detail::SystemContext& context)
      : storage_(*context.storage),
        table_(static_cast<Table*>(detail::column_of<Table>(*storage_).resource)),
        access_(&context) {
    if (table_ == nullptr) detail::fail_no_index(context, "a grid", detail::type_info<Own>);
  }

  INLAY_INLINE const Table& current(bool reads_values) const {
    if (!INLAY_LIKELY(access_ != nullptr ? access_->in_par_each == nullptr : !storage_->locked)) {
      detail::check_index_access(*storage_, access_, "Grid", detail::type_info<Own>);
      if (access_ != nullptr)
        detail::check_nested(detail::select<Set>(*storage_, access_), reads_values, "Grid");
    }
    table_->catch_up();
    return *table_;
  }

  /// Whether every entity that has a position matches.
  [[nodiscard]] INLAY_INLINE bool takes_all() const {
    return sizeof...(Terms) == 0 && detail::column_of<Disabled>(*storage_).open_segments == 0;
  }

  [[nodiscard]] INLAY_INLINE bool matches(Entity entity) const {
    return detail::terms_accept(*storage_, access_, entity, typename Set::All{});
  }

  [[nodiscard]] INLAY_INLINE Entity first_of(detail::Occupants occupants) const {
    if (occupants.count == 0 || takes_all() || matches(occupants.first)) return occupants.first;
    return occupants.count == 1 ? Entity() : first_after_lowest(occupants);
  }

  [[nodiscard]] INLAY_NOINLINE Entity first_after_lowest(detail::Occupants occupants) const {
    detail::FoundEntities found;
    table_->list(occupants, found);
    for (const std::uint64_t bits : found) {
      if (matches(Entity::from_bits(bits))) return Entity::from_bits(bits);
    }
    return {};
  }

  template <class Term>
  [[nodiscard]] INLAY_INLINE typename Term::Argument value_of(std::uint32_t index) const {
    const detail::Page& page =
        *detail::pages_of<typename Term::Component, true>(*storage_)[detail::page_of(index)];
    return detail::values_in_block<Term>(*storage_, page, detail::segment_of(index))
        .template at<true>(detail::slot_of(index));
  }

  template <class F, class... Handed>
  INLAY_INLINE void report(const detail::FoundEntities& found, F& callback,
                           detail::List<Handed...>) const {
    for (const std::uint64_t bits : found) {
      const Entity entity = Entity::from_bits(bits);
      if (!matches(entity)) continue;
      detail::report_found(callback, entity, value_of<Handed>(entity.index())...);
    }
  }

  detail::StorageRef storage_;
  Table* table_;
  const detail::SystemAccess* access_ = nullptr;
};

namespace detail {

template <class Position, class... Terms>
inline constexpr bool is_never_component<Grid<Position, Terms...>> = true;

template <class Position, class... Terms>
struct Parameter<Grid<Position, Terms...>> {
  using Handle = Grid<Position, Terms...>;
  using Own = typename Handle::Own;
  static constexpr bool only_reads = !Handle::Set::has_marks;

  void declare(Requirements& requirements) const {
    requirements.add_query(TermTable<typename Handle::Set::All>::terms);
    // Catching up reads the positions of the entities that do not match, too.
    requirements.accesses.push_back({Access::components, &type_info<Own>, false, {}});
    requirements.accesses.push_back({Access::resource, &type_info<GridSpace<Own>>, false, {}});
    requirements.setups.push_back([](World& world) { Handle::start(world); });
  }

  Handle fetch(const SystemContext& context) const { return Handle(context); }
};

}  // namespace detail
}  // namespace inlay
