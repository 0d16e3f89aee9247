// Loops in other orders than that of the indices. Neither moves a component. As with each, the
// callback may change the world, and sees the entities that matched at the start and still do.
#pragma once

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {

/// Has a loop that has not visited anything go through its matches in index order, except that an
/// ancestor with a higher index than its descendant is moved to just before that descendant.
void order_top_down(MatchCursor& cursor);

/// Has it go through its `count` matches in the order of `index_of(0)`, `index_of(1)` and so on.
void order_as(MatchCursor& cursor, std::size_t count,
              const Function<std::uint32_t(std::size_t)>& index_of);

template <class Key>
bool sorts_before(const Key& left, const Key& right) {
  if constexpr (std::is_floating_point_v<Key>) {
    // NaN goes last, whatever its sign, on which processors differ.
    return left < right || (left == left && right != right);  // NOLINT(misc-redundant-expression)
  } else {
    return left < right;
  }
}

template <class P>
P only_parameter(List<P>);

/// The component that a sort's key function takes.
template <class Key>
using SortedBy = std::remove_cvref_t<decltype(detail::only_parameter(ParametersOf<Key>{}))>;

}  // namespace detail

/// As `query.each(callback)`, but every entity comes after all of its ancestors that match. With
/// `Via<ChildOf, const Global*>` in the query, this propagates transforms. The order is fixed
/// when the visit begins.
template <class... Terms, class F>
void each_top_down(const Query<Terms...>& query, F&& callback) {
  using Set = detail::TermsOf<Terms...>;
  using Walker = detail::Walk<typename Set::Handed>;
  if constexpr (Walker::template check<F>()) {
    const detail::Loop loop(detail::Internals::selection(query), detail::Visits::slices);
    detail::order_top_down(loop.cursor());
    Walker::each(loop.cursor(), callback);
  }
}

/// As `query.each(callback)`, but in rising order of `key(component)`, and in index order among
/// equals. `key` takes one of the query's components, and is called for every match first.
template <class... Terms, class Key, class F>
void each_sorted(const Query<Terms...>& query, Key key, F&& callback) {
  using Set = detail::TermsOf<Terms...>;
  using Walker = detail::Walk<typename Set::Handed>;
  constexpr bool fits = requires { typename detail::SortedBy<Key>; };
  static_assert(fits, "inlay: each_sorted's key takes one component, as in [](const Depth& d).");
  if constexpr (fits && Walker::template check<F>()) {
    using Component = detail::SortedBy<Key>;
    using Rank = std::decay_t<std::invoke_result_t<Key&, const Component&>>;
    const detail::Loop loop(detail::Internals::selection(query), detail::Visits::blocks);
    std::vector<std::pair<Rank, std::uint32_t>> order;
    for (const Entity entity : query.entities()) {
      order.emplace_back(key(query.template get<Component>(entity)), entity.index());
    }
    std::sort(order.begin(), order.end(), [](const auto& left, const auto& right) {
      if (detail::sorts_before(left.first, right.first)) return true;
      return !detail::sorts_before(right.first, left.first) && left.second < right.second;
    });
    detail::order_as(loop.cursor(), order.size(),
                     detail::Function<std::uint32_t(std::size_t)>(
                         [&order](std::size_t place) { return order[place].second; }));
    Walker::each(loop.cursor(), callback);
  }
}

}  // namespace inlay
