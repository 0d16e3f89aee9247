#pragma once

#include <inlay/relation/index.hpp>
#include <inlay/spatial/detail/cell_table.hpp>
#include <inlay/spatial/detail/search_terms.hpp>

#include <optional>

namespace inlay {
namespace detail {

/// Whether a term decides which entities a GridTable holds, so that a lookup need not test it.
template <class Term>
inline constexpr bool narrows_table = Term::role == Role::required && !Term::handed &&
                                      !Term::follows_link && !is_mark<typename Term::Component>;

void refuse_grid_if_distributed(const Storage& storage, const TypeInfo& position);

template <class All>
struct GridTerms;

template <class Place, class... Others>
struct GridTerms<List<Place, Others...>> {
  using Enabled = Term<const Disabled, Role::excluded>;

  template <class... Required>
  static auto table_of(List<Required...>) -> GridTable<typename Place::Component, Required...>*;
  using Table = std::remove_pointer_t<decltype(table_of(
      Join<std::conditional_t<narrows_table<Others>, List<typename Others::Component>,
                              List<>>...>{}))>;

  /// Whether all of the table's entities match, unless they are disabled.
  static constexpr bool take_all =
      ((narrows_table<Others> || std::is_same_v<Others, Enabled>) && ...);

  /// Throws if the world knows a term's type with another layout. Lookups do not check that.
  static void check_layouts(const Storage& storage) {
    (static_cast<void>(column_of<typename Others::Component>(storage)), ...);
  }

  /// Whether one of the table's entities matches.
  INLAY_INLINE static bool accept(const Storage& storage, const SystemAccess* access,
                                  std::uint32_t index, [[maybe_unused]] bool may_be_disabled) {
    const bool accepted =
        ((narrows_table<Others> || (std::is_same_v<Others, Enabled> && !may_be_disabled) ||
          term_accepts<Others, true>(storage, access, index)) &&
         ...);
    if constexpr ((bool{Others::any_of} || ...)) {
      return accepted && any_of_accepts<Others...>(storage, access, index);
    } else {
      return accepted;
    }
  }
};

}  // namespace detail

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
  static_assert(!Set::check() || !Set::writes,
                "inlay: a search only reads. Write const T inside a Via.");
  using Filter = detail::GridTerms<typename Set::All>;
  using Table = typename Filter::Table;
  using Cell = detail::CellIn<detail::Coordinates<Own>::dimensions>;

 public:
  /// The first with this position and these With terms starts the grid, which lasts as long as the
  /// world. That throws inside a loop.
  explicit Grid(World& world) : storage_(detail::Internals::storage(world)), table_(&start(world)) {
    detail::check_no_marks<Set>();
    Filter::check_layouts(*storage_);
    detail::refuse_grid_if_distributed(*storage_, detail::type_info<Own>);
  }

  /// The cell's entity with the lowest index, or null. A cell outside the grid is empty.
  [[nodiscard]] INLAY_INLINE Entity first(const Own& cell) const {
    return first_of(current(false).at(detail::cell_for(cell, "first")));
  }

  [[nodiscard]] std::size_t count(const Own& cell) const {
    const detail::Occupants occupants = current(false).at(detail::cell_for(cell, "count"));
    if (takes_all())
      return occupants.is_crowded() ? table_->crowd_of(occupants).size() : occupants.count();
    detail::FoundEntities found;
    table_->list(occupants, found);
    const auto is_match = [&](std::uint32_t index) { return accepts(index); };
    return static_cast<std::size_t>(std::count_if(found.begin(), found.end(), is_match));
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
    detail::refuse_grid_if_distributed(*storage_, detail::type_info<Own>);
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

  [[nodiscard]] INLAY_INLINE bool has_disabled() const {
    return detail::column_of<Disabled>(*storage_).open_segments != 0;
  }

  /// Whether every entity in the table matches.
  [[nodiscard]] INLAY_INLINE bool takes_all() const { return Filter::take_all && !has_disabled(); }

  [[nodiscard]] INLAY_INLINE bool accepts(std::uint32_t index) const {
    return Filter::accept(*storage_, access_, index, has_disabled());
  }

  [[nodiscard]] INLAY_INLINE Entity first_of(detail::Occupants occupants) const {
    if (occupants.is_empty()) return {};
    if (INLAY_LIKELY(!occupants.is_crowded())) {
      if (accepts(occupants.first)) return storage_->entity_at(occupants.first);
      if (occupants.count() == 1) return {};
    }
    return first_of_several(occupants);
  }

  [[nodiscard]] INLAY_NOINLINE Entity first_of_several(detail::Occupants occupants) const {
    if (occupants.is_crowded()) {
      const std::uint32_t lowest = table_->crowd_of(occupants).first().index();
      if (accepts(lowest)) return storage_->entity_at(lowest);
    }
    detail::FoundEntities found;
    table_->list(occupants, found);
    for (const std::uint32_t index : found) {
      if (accepts(index)) return storage_->entity_at(index);
    }
    return {};
  }

  template <class Term>
  [[nodiscard]] INLAY_INLINE static typename Term::Argument value_of(const detail::Storage& storage,
                                                                     std::uint32_t index) {
    const detail::Page& page =
        *detail::pages_of<typename Term::Component, true>(storage)[detail::page_of(index)];
    return detail::values_in_block<Term>(storage, page, detail::segment_of(index))
        .template at<true>(detail::slot_of(index));
  }

  template <class F, class... Handed>
  INLAY_INLINE void report(detail::FoundEntities& found, F& callback,
                           detail::List<Handed...>) const {
    const detail::Storage& storage = *storage_;
    // Now, since the callback may destroy an entity and give its slot to another.
    std::uint32_t* const generations = found.room_for(found.size());
    const std::span<const std::uint32_t> indices(found.begin(), found.size());
    for (std::size_t i = 0; i < indices.size(); ++i)
      generations[i] = storage.generations[indices[i]];
    const auto handle = [&](std::size_t i) {
      return detail::make_entity(indices[i], generations[i]);
    };
    const detail::Structure start = storage.structure;
    const bool may_be_disabled = has_disabled();
    std::size_t i = 0;
    for (; i < indices.size() && INLAY_LIKELY(storage.structure == start); ++i) {
      const std::uint32_t index = indices[i];
      if (!Filter::accept(storage, access_, index, may_be_disabled)) continue;
      detail::report_found(callback, handle(i), value_of<Handed>(storage, index)...);
    }
    for (; i < indices.size(); ++i) {
      if (!detail::terms_accept(storage, access_, handle(i), typename Set::All{})) continue;
      detail::report_found(callback, handle(i), value_of<Handed>(storage, indices[i])...);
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
