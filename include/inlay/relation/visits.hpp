// Loops in other orders than that of the indices. Neither moves a component. As with each, the
// callback may change the world, and sees the entities that matched at the start and still do.
#pragma once

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <compare>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {

/// Which entities a top-down visit has yet to reach.
class Descent {
 public:
  explicit Descent(const Loop& loop);
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent();

  /// Counts the entity as passed, unless it already is, or its parent is not.
  INLAY_INLINE bool pass_in_turn(Entity entity) {
    const std::uint32_t index = entity.index();
    const Page& page = *pages_of<Child>(storage_)[page_of(index)];
    const Word passed = passed_[block_of(index)];
    if (has_bit(passed, index)) return false;
    if (has_bit(page.present[cell_of(index)], index) &&
        !is_passed(static_cast<const Child*>(page.values[cell_of(index)])[index & 63].target)) {
      return false;
    }
    passed_[block_of(index)] = passed | bit_at(index);
    return true;
  }

  /// Counts the entity and its ancestors as passed, and returns the indices of those that were
  /// waiting, from the top down.
  std::span<const Word> pass_with_ancestors(Entity entity);

 private:
  /// An entity in a block that is newer than the loop has nothing to wait for.
  INLAY_INLINE bool is_passed(Entity entity) const noexcept {
    const std::uint32_t block = block_of(entity.index());
    return block >= blocks_ || has_bit(passed_[block], entity.index());
  }

  Storage& storage_;
  std::uint32_t blocks_;
  /// Holds the bits of the matches, then those of the passed, and then a line of ancestors.
  std::vector<Word>* words_;
  Word* passed_ = nullptr;
};

template <class Key>
bool sorts_before(const Key& left, const Key& right) {
  if constexpr (std::is_floating_point_v<Key>) {
    // NaN goes last, whatever its sign, on which processors differ.
    return left < right || (left == left && right != right);  // NOLINT(misc-redundant-expression)
  } else {
    return left < right;
  }
}

template <class Parameters>
struct SortedBy {
  static constexpr bool valid = false;
};

template <class P>
struct SortedBy<List<P>> {
  using Component = std::remove_cvref_t<P>;
  static constexpr bool valid = true;
};

}  // namespace detail

/// As `query.each(callback)`, but every entity comes after all of its ancestors that match. With
/// `Via<ChildOf, const Global*>` in the query, this propagates transforms. An entity that is moved
/// during the visit may come before its new parent.
template <class... Terms, class F>
void each_top_down(const Query<Terms...>& query, F&& callback) {
  using Set = detail::TermsOf<Terms...>;
  using Walker = detail::Walk<typename Set::Handed>;
  if constexpr (Walker::template check<F>()) {
    detail::ColumnHead* columns[Set::All::size];
    const detail::Loop loop(detail::Internals::selection(query), columns);
    detail::Descent descent(loop);
    // Most parents have lower indices than their children, so index order is nearly right.
    auto in_turn = [&]<class... Args>(Entity entity, Args&&... args)
      requires(sizeof...(Args) == Set::Handed::size)
    {
      if (!INLAY_LIKELY(descent.pass_in_turn(entity))) {
        for (const detail::Word index : descent.pass_with_ancestors(entity)) {
          Walker::one(loop, columns, static_cast<std::uint32_t>(index), callback);
        }
      } else if constexpr (Walker::template takes_values<F>) {
        callback(static_cast<Args&&>(args)...);
      } else {
        callback(entity, static_cast<Args&&>(args)...);
      }
    };
    Walker::each(loop, loop.cursor(), columns, in_turn);
  }
}

/// As `query.each(callback)`, but in rising order of `key(component)`, and in index order among
/// equals. `key` takes one of the query's components, and is called for every match first.
template <class... Terms, class Key, class F>
void each_sorted(const Query<Terms...>& query, Key key, F&& callback) {
  using Set = detail::TermsOf<Terms...>;
  using Walker = detail::Walk<typename Set::Handed>;
  constexpr bool fits = requires { requires detail::SortedBy<detail::ParametersOf<Key>>::valid; };
  static_assert(fits, "inlay: each_sorted's key takes one component, as in [](const Depth& d).");
  if constexpr (fits && Walker::template check<F>()) {
    using Component = typename detail::SortedBy<detail::ParametersOf<Key>>::Component;
    using Value = std::decay_t<std::invoke_result_t<Key&, const Component&>>;
    detail::ColumnHead* columns[Set::All::size];
    const detail::Loop loop(detail::Internals::selection(query), columns);
    std::vector<std::pair<Value, std::uint32_t>> order;
    for (const Entity entity : query.entities()) {
      order.emplace_back(key(query.template get<Component>(entity)), entity.index());
    }
    std::stable_sort(order.begin(), order.end(), [](const auto& left, const auto& right) {
      return detail::sorts_before(left.first, right.first);
    });
    for (const auto& entry : order) Walker::one(loop, columns, entry.second, callback);
  }
}

}  // namespace inlay
