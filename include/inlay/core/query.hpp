#pragma once

#include <inlay/core/detail/each.hpp>
#include <inlay/core/detail/each_block.hpp>
#include <inlay/core/detail/query_iterator.hpp>
#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/entity.hpp>
#include <inlay/core/terms.hpp>

#include <cstddef>
#include <vector>

namespace inlay {
namespace detail {
struct Internals;
template <class Set>
struct Parallel;
}  // namespace detail

/// The entities that match a list of terms. World::query makes one.
///
/// | Term             | Matches           | Hands out                    |
/// |------------------|-------------------|------------------------------|
/// | `T`, `const T`   | entities with a T | `T&`, `const T&`             |
/// | `T*`, `const T*` | any entity        | a pointer, null without a T  |
/// | `With<T...>`     | those with all    | nothing                      |
/// | `Without<T...>`  | those with none   | nothing                      |
/// | `AnyOf<T...>`    | those with any    | nothing                      |
///
/// A query holds nothing, so it is cheap to make and always current: the world keeps what speeds
/// up its loops. It follows a world that is moved. A loop's cost follows the blocks that its rarest
/// required term occupies.
///
/// A loop may change the world. It visits, once each and in index order, exactly the entities that
/// matched when it began and still match when it reaches them.
///
///     auto living = world.query<Health, const Poisoned*, inlay::Without<Corpse>>();
///     for (auto [entity, health, poison] : living) {
///       if (poison != nullptr) health.points -= poison->damage;
///     }
template <class... Terms>
class Query {
  using Set = std::conditional_t<detail::TermsOf<Terms...>::check(), detail::TermsOf<Terms...>,
                                 detail::TermsOf<>>;
  static constexpr bool valid = std::is_same_v<Set, detail::TermsOf<Terms...>>;

 public:
  /// Calls `callback(components...)` or `callback(entity, components...)` for each match.
  /// This is the fast loop: the compiler can vectorise the callback across each full block.
  ///
  ///     world.query<Position, const Velocity>().each([dt](Position& p, const Velocity& v) {
  ///       p.x += v.x * dt;
  ///     });
  template <class F>
  void each(F&& callback) const {
    if constexpr (valid) detail::each_match<Set>(*storage_, access_, callback);
  }

  /// As each, but a system's query splits the loop over its schedule's threads. Commands and events
  /// come out in entity order. Inside, the system's queries throw on any edit, and on looking up a
  /// type that this loop writes. The callback must not write to what it captures, or to a resource.
  template <class F>
  void par_each(F callback) const {
    if constexpr (check_parallel()) detail::Parallel<Set>::each(selection(), callback);
  }

  /// Splits as par_each does. Each piece starts from `init`, which should therefore be neutral, and
  /// takes in its matches by `result = fold(result, components...)`. The pieces are then combined
  /// in order by `merge(left, right)`. They are the same for any number of threads. Either
  /// function may instead take its first argument as `T&`, and change it.
  ///
  ///     int total = world.query<const Health>().par_reduce(
  ///         0, [](int sum, const Health& health) { return sum + health.points; }, std::plus());
  template <class T, class Fold, class Merge>
  [[nodiscard]] T par_reduce(T init, Fold fold, Merge merge) const {
    if constexpr (check_parallel()) {
      return detail::Parallel<Set>::reduce(selection(), init, fold, merge);
    }
    return init;
  }

  /// For hand-written SIMD: calls `callback(mask, arrays...)` or `callback(mask, entities,
  /// arrays...)` for each block with a match. Each array has 64 values and is aligned to 64 bytes.
  /// Bit `i` of the std::uint64_t mask says that slot `i` matches. The other slots may be read, and
  /// hold anything, but must not be stored to: they may belong to entities that do not match.
  /// If the callback does not take the entities, a pooled block's array is a copy, which is stored
  /// back when it returns. Writing one value both there and through the world then throws.
  ///
  ///     int sum = 0;
  ///     world.query<const Health>().each_block([&](std::uint64_t mask, const Health* healths) {
  ///       for (int i = 0; i < 64; ++i) sum += (mask >> i & 1) != 0 ? healths[i].points : 0;
  ///     });
  template <class F>
  void each_block(F&& callback) const {
    using Walker = detail::BlockWalk<typename Set::Handed>;
    if constexpr (valid) {
      if constexpr (Walker::template check<F>()) Walker::each(selection(), callback);
    }
  }

  /// For `for (auto [entity, components...] : query)`. It is not vectorised, but it can `break`.
  [[nodiscard]] INLAY_INLINE auto begin() const {
    return detail::QueryIterator<typename Set::Handed>(selection());
  }
  [[nodiscard]] detail::QueryEnd end() const noexcept { return {}; }

  /// For `for (inlay::Entity entity : query.handles())`. It is a loop like any other, so it makes
  /// no list, but it hands out no component and marks none as changed.
  [[nodiscard]] detail::Handles<Set> handles() const noexcept { return {storage_, access_}; }

  /// How many entities match. It reads only the bit masks of which entities have each type, and no
  /// values.
  [[nodiscard]] std::size_t count() const {
    Columns columns;
    return detail::count_matches(selection(), columns);
  }

  /// It stops at the first match.
  [[nodiscard]] bool empty() const {
    Columns columns;
    return !detail::has_match(selection(), columns);
  }

  /// A list of the matches, in index order.
  [[nodiscard]] std::vector<Entity> entities() const {
    Columns columns;
    return detail::list_matches(selection(), columns);
  }

  /// The one match. Throws unless there is exactly one.
  [[nodiscard]] Entity single() const {
    Columns columns;
    return detail::single_match(selection(), columns);
  }

  /// Whether `entity` is alive and matches.
  [[nodiscard]] bool contains(Entity entity) const {
    return detail::terms_accept(*storage_, access_, entity, typename Set::All{});
  }

  /// One of the query's components. Null if `entity` does not match, or lacks an optional one.
  template <class T>
  [[nodiscard]] const T* try_get(Entity entity) const {
    using Component = std::remove_const_t<T>;
    static_assert(!valid || Set::template hands<Component>,
                  "inlay: a query only looks up its own components. Add this one to its terms.");
    check_lookup<Component>(false, "get");
    if (!contains(entity)) return nullptr;
    return detail::find_value<const T>(*storage_, entity, storage_->slot_count);
  }

  /// As try_get, but throws where that gives null.
  template <class T>
  [[nodiscard]] const T& get(Entity entity) const {
    if (const T* value = try_get<T>(entity)) return *value;
    detail::fail_lookup(selection(), entity, detail::type_info<std::remove_const_t<T>>, "get",
                        "try_get");
  }

  /// As try_get, for a term that is not const. It marks the component changed.
  template <class T>
  [[nodiscard]] T* try_edit(Entity entity) const {
    static_assert(!valid || (Set::template hands_mutable<T> && !std::is_const_v<T>),
                  "inlay: a query only edits components that its terms name without const.");
    using Component = std::remove_const_t<T>;
    if (access_ == nullptr && storage_->locked) {
      detail::fail_locked(*storage_, "edit", &detail::type_info<Component>);
    }
    check_lookup<Component>(true, "edit");
    detail::ColumnHead& column = detail::column_of<Component>(*storage_);
    if (!contains(entity) || !detail::has_value(column, entity.index())) return nullptr;
    return &detail::edit_at<Component>(column, entity.index());
  }

  /// As try_edit, but throws where that gives null.
  template <class T>
  T& edit(Entity entity) const {
    if (T* value = try_edit<T>(entity)) return *value;
    detail::fail_lookup(selection(), entity, detail::type_info<std::remove_const_t<T>>, "edit",
                        "try_edit");
  }

 private:
  friend class World;
  friend class Commands;
  friend struct detail::Internals;
  using Columns = detail::ColumnHead * [Set::All::size];

  explicit Query(detail::Storage& storage, const detail::SystemAccess* access = nullptr) noexcept
      : storage_(storage), access_(access) {}

  /// Throws if the lookup could race with a par_each that this query's system is running.
  template <class T>
  INLAY_INLINE void check_lookup(bool writes, const char* call) const {
    constexpr auto hash = static_cast<unsigned char>(detail::type_info<T>.name_hash);
    if (access_ != nullptr &&
        (writes ? access_->in_par_each != nullptr : access_->par_each_may_write[hash])) {
      detail::check_inside_par_each(*access_, detail::type_info<T>, writes, call);
    }
  }

  static constexpr bool check_parallel() noexcept {
    constexpr bool included = requires { sizeof(detail::Parallel<Set>); };
    static_assert(included, "inlay: par_each and par_reduce need <inlay/schedule.hpp>.");
    return included && valid;
  }

  [[nodiscard]] detail::Selection selection() const noexcept {
    return detail::select<Set>(*storage_, access_);
  }

  detail::StorageRef storage_;
  const detail::SystemAccess* access_;
};

}  // namespace inlay
