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

/// Calls back for one entity that was found.
template <class F, class... Values>
INLAY_INLINE void report_found(F& callback, [[maybe_unused]] Entity entity, Values&&... values) {
  if constexpr (std::is_invocable_v<F&, Values...>) {
    static_cast<void>(callback(values...));
  } else {
    constexpr bool fits = std::is_invocable_v<F&, Entity, Values...>;
    static_assert(fits,
                  "inlay: a search's callback takes an optional Entity, then the position and the "
                  "other components in order, each as const T& or, if optional, const T*.");
    if constexpr (fits) static_cast<void>(callback(entity, values...));
  }
}

}  // namespace inlay::detail
