#pragma once

#include <inlay/core/global_id.hpp>
#include <inlay/spatial/detail/neighbour_table.hpp>

namespace inlay {

/// Finds entities by where they are, in the world's Space<Position>. `Terms` are those of a Query:
/// they choose the entities, and name the other components that a search hands out.
///
/// It holds copies of those components, made when its system starts, or when it is made from a
/// World. Later changes do not show in it, so a system may move what it searches, and a callback
/// may do anything to the world. Making it takes time and memory in proportion to the matches, and
/// throws if a position is NaN, above 1e150 in size, or outside a space that is not periodic.
///
/// A callback takes an optional Entity, the position, and then the other components, all const. An
/// entity at the centre of a search is found too. In a periodic space each entity is found once,
/// and its position is shifted by whole periods to lie nearest to the centre, so that subtracting
/// the centre gives the way to it.
///
/// Results come in *cell order*: by cell of side `reach`, row after row, and within a cell by
/// GlobalId, if the entities have one, and then by entity index. With no reach, all are in one
/// cell. Any number of threads may search at once. In a distributed world it finds ghosts too, and
/// throws on a search that reaches beyond them.
///
///     void repel(inlay::Neighbours<Position, Charge> others,
///                inlay::Query<const Position, Force> all) {
///       others.par_each(all, [&](const Position& p, Force& force) {
///         others.within(p, 5, [&](const Position& q, const Charge& charge) {
///           force.x += (p.x - q.x) * charge.size;
///         });
///       });
///     }
template <class Position, class... Terms>
class Neighbours {
  using Own = std::remove_const_t<Position>;
  using Set = detail::NeighbourTerms<Own, Terms...>;
  static_assert(!Set::check() || !Set::writes,
                "inlay: a search only reads. Write const T inside a Via.");
  using Row = detail::NeighbourRow<typename Set::Handed>;
  static_assert(std::is_trivially_destructible_v<Row> && std::is_copy_constructible_v<Row>,
                "inlay: Neighbours copies its components, so they cannot own memory. Filter by "
                "With<T>, and look T up through a Query.");
  using Place = detail::Coordinates<Own>;
  using Table = detail::NeighbourTable<Place::dimensions>;
  using Found = detail::FoundRows<Place::dimensions>;

 public:
  /// It may be kept, and outlive the world. So scenery that never moves need be copied only once.
  explicit Neighbours(const World& world)
      : Neighbours(Table::make(Row::type()), detail::Internals::storage(world), nullptr) {
    detail::check_no_marks<Set>();
  }

  /// How many entities it holds.
  [[nodiscard]] std::size_t size() const noexcept { return table_->order.indices.size(); }

  /// Calls back for each entity at most `radius` from `centre`. Like every search, it throws if a
  /// coordinate is NaN, or the radius is NaN or negative.
  template <class F>
  INLAY_INLINE void within(const Own& centre, double radius, F&& callback) const {
    Found found;
    table_->within(Place::of(centre), radius, found);
    report(found, callback);
  }

  /// Calls back for each entity in the box between two corners, edges included. A box may reach
  /// over the edge of a periodic space. Throws if `low` is above `high` on any axis.
  template <class F>
  void in_box(const Own& low, const Own& high, F&& callback) const {
    Found found;
    table_->in_box(Place::of(low), Place::of(high), found);
    report(found, callback);
  }

  /// Calls back for the `count` nearest entities, or all if there are fewer, from the nearest on.
  /// Those at equal distances come in cell order.
  template <class F>
  void nearest(const Own& centre, std::size_t count, F&& callback) const {
    nearest(centre, count, std::numeric_limits<double>::infinity(), callback);
  }

  /// The same, among those within `radius`.
  template <class F>
  void nearest(const Own& centre, std::size_t count, double radius, F&& callback) const {
    Found found;
    table_->nearest(Place::of(centre), count, radius, found);
    report(found, callback);
  }

  /// The count comes before the radius.
  template <std::floating_point Count, class... Rest>
  void nearest(const Own&, Count, Rest&&...) const = delete;

  /// Calls back once for each two entities that are at most `radius` apart. The callback takes two
  /// handles, or else the handle, position and components of one and then of the other.
  ///
  ///     balls.pairs(2, [&](inlay::Entity a, inlay::Entity b) { touches.send({a, b}); });
  template <class F>
  void pairs(double radius, F&& callback) const {
    for (std::uint32_t number = 0; number < size(); ++number) {
      const Row& row = rows()[number];
      auto with_other = [&](Entity other, const Own& place, const auto&... values) {
        if constexpr (std::is_invocable_v<F&, Entity, Entity>) {
          detail::call_to_end(callback, row.entity, other);
        } else {
          std::apply(
              [&](auto&&... own) {
                detail::report_pair(callback, row.entity, own..., other, place, values...);
              },
              row.values(row.position));
        }
      };
      Found found;
      table_->after(number, radius, found);
      report(found, with_other);
    }
  }

  /// As `query.par_each(callback)`, but in cell order, so that one search finds its data in the
  /// cache where the last one left it. In a large world that is several times as fast. Matches that
  /// this does not hold come last, in index order. Commands and events come out in the same order.
  template <class... QueryTerms, class F>
  void par_each(const Query<QueryTerms...>& query, F callback) const {
    detail::Parallel<detail::TermsOf<QueryTerms...>>::each(detail::Internals::selection(query),
                                                           callback, &table_->order);
  }

 private:
  friend struct detail::Parameter<Neighbours>;

  Neighbours(std::shared_ptr<Table> table, detail::Storage& storage,
             const detail::SystemAccess* access) {
    const auto* const known =
        static_cast<const Space<Own>*>(detail::column_of<Space<Own>>(storage).resource);
    const Space<Own> space = known != nullptr ? *known : Space<Own>{};
    typename Table::Axes axes;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      axes[i] =
          detail::Axis::of<typename Place::Number>(space.origin[i], space.size[i], space.periodic);
    }
    table->build(detail::select<Set>(storage, access), space.reach, space.periodic, axes);
    table_ = std::move(table);
  }

  [[nodiscard]] const Row* rows() const noexcept { return static_cast<const Row*>(table_->rows); }

  template <class F>
  INLAY_INLINE void report(const Found& found, F& callback) const {
    const Row* const all = rows();
    const auto call = [&](const Row& row, const Own& shown) {
      std::apply([&](auto&&... values) { detail::report_found(callback, row.entity, values...); },
                 row.values(shown));
    };
    if constexpr (Row::has_images) {
      if (!INLAY_LIKELY(!found.image_centre)) {
        for (const std::uint32_t number : found) {
          const auto image = table_->image(number, *found.image_centre);
          call(all[number], Place::moved(all[number].position, image));
        }
        return;
      }
    }
    for (const std::uint32_t number : found) call(all[number], all[number].position);
  }

  std::shared_ptr<const Table> table_;
};

namespace detail {

template <class Position, class... Terms>
inline constexpr bool is_never_component<Neighbours<Position, Terms...>> = true;

template <class Position, class... Terms>
struct Parameter<Neighbours<Position, Terms...>> {
  using Handle = Neighbours<Position, Terms...>;
  static constexpr bool only_reads = !Handle::Set::has_marks;

  void declare(Requirements& requirements) const {
    requirements.add_query(TermTable<typename Handle::Set::All>::terms);
    requirements.accesses.push_back(
        {Access::resource, &type_info<Space<typename Handle::Own>>, false, {}});
    requirements.accesses.push_back({Access::components, &type_info<GlobalId>, false, {}});
  }

  Handle fetch(const SystemContext& context) {
    // A copy of the handle that was kept from an earlier run goes on showing that run's state.
    if (table.use_count() != 1) table = Handle::Table::make(Handle::Row::type());
    return Handle(table, *context.storage, &context);
  }

  /// Kept between runs, for its memory.
  std::shared_ptr<typename Handle::Table> table;
};

}  // namespace detail
}  // namespace inlay
