// The query terms of a Neighbours or a Grid, and how their values reach a search's callback.
#pragma once

#include <inlay/core/query.hpp>

namespace inlay::detail {

/// A search only reads, so `T` stands for `const T`.
template <class T>
struct ReadingTerm {
  using Type = std::conditional_t<is_filter<T> || !TermsOf<T>::writes, T, const T>;
};

template <class T>
struct ReadingTerm<T*> {
  using Type = const T*;
};

template <class Position, class... Terms>
struct SearchTerms : TermsOf<const Position, typename ReadingTerm<Terms>::Type...> {};

/// The same, and ghosts match too.
template <class Position, class... Terms>
using NeighbourTerms = std::conditional_t<
    SearchTerms<Position, Terms...>::template names<Disabled> ||
        SearchTerms<Position, Terms...>::template names<distributed::Ghost>,
    SearchTerms<Position, Terms...>,
    SearchTerms<Position, Terms..., AnyOf<Without<Disabled>, distributed::Ghost>>>;

template <class F, class... Values>
INLAY_INLINE void call_to_end(F& callback, Values&&... values) {
  static_assert(std::is_void_v<std::invoke_result_t<F&, Values...>>,
                "inlay: a search's callback returns nothing, and cannot stop the search. To keep "
                "the first that passes a test, note it in a variable.");
  callback(values...);
}

/// Calls back for one entity that was found.
template <class F, class... Values>
INLAY_INLINE void report_found(F& callback, [[maybe_unused]] Entity entity, Values&&... values) {
  if constexpr (std::is_invocable_v<F&, Values...>) {
    call_to_end(callback, values...);
  } else {
    constexpr bool fits = std::is_invocable_v<F&, Entity, Values...>;
    static_assert(fits,
                  "inlay: a search's callback takes an optional Entity, then the position and the "
                  "other components in order, each as const T& or, if optional, const T*. A type "
                  "that only filters goes in With<T>.");
    if constexpr (fits) call_to_end(callback, entity, values...);
  }
}

/// Calls back for two entities, with the handle and the values of each.
template <class F, class... Values>
INLAY_INLINE void report_pair(F& callback, Values&&... values) {
  constexpr bool fits = std::is_invocable_v<F&, Values...>;
  static_assert(fits,
                "inlay: the callback of pairs takes two handles, or else the Entity, position and "
                "components of one, and then those of the other.");
  if constexpr (fits) call_to_end(callback, values...);
}

}  // namespace inlay::detail
