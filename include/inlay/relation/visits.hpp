// Loops in other orders than that of the indices. Neither moves a component. As with each, the
// callback may change the world, and sees the entities that matched at the start and still do.
#pragma once

#include <inlay/relation/hierarchy.hpp>

#include <algorithm>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {

/// Builds a list of a loop's matches in another order, in the format that MatchCursor reads, so
/// that the ordinary loop code can walk it.
class Reordering {
 public:
  explicit Reordering(const Loop& loop) noexcept : loop_(loop) {}
  Reordering(const Reordering&) = delete;
  Reordering& operator=(const Reordering&) = delete;
  ~Reordering();

  void append(std::uint32_t block, Word slots);
  [[nodiscard]] MatchCursor cursor() const noexcept;

  /// The matches in index order, except that an ancestor with a higher index than its descendant is
  /// moved to just before that descendant.
  [[nodiscard]] MatchCursor top_down();

 private:
  const Loop& loop_;
  /// Borrowed from the world at the first append.
  std::vector<Word>* list_ = nullptr;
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
    detail::ColumnHead* columns[Set::All::size];
    const detail::Loop loop(detail::Internals::selection(query), columns);
    detail::Reordering order(loop);
    Walker::each(loop, order.top_down(), columns, callback);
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
    detail::ColumnHead* columns[Set::All::size];
    const detail::Loop loop(detail::Internals::selection(query), columns);
    std::vector<std::pair<Rank, std::uint32_t>> order;
    for (const Entity entity : query.entities()) {
      order.emplace_back(key(query.template get<Component>(entity)), entity.index());
    }
    std::sort(order.begin(), order.end(), [](const auto& left, const auto& right) {
      if (detail::sorts_before(left.first, right.first)) return true;
      return !detail::sorts_before(right.first, left.first) && left.second < right.second;
    });
    detail::Reordering sorted(loop);
    for (const auto& entry : order) {
      sorted.append(detail::block_of(entry.second), detail::bit_at(entry.second));
    }
    Walker::each(loop, sorted.cursor(), columns, callback);
  }
}

}  // namespace inlay
