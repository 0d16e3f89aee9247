// The typed side of Query::par_each and par_reduce. A *piece* is a part of the loop's matches,
// consecutive in index order. src/schedule/parallel_loop.hpp explains how pieces are cut, run and
// joined.
#pragma once

#include <inlay/core/query.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace inlay::detail {

inline constexpr std::size_t most_pieces = 256;

/// An order for a loop's visits, other than that of the indices. Listed entities that do not match
/// are skipped, and matches that are not listed come last.
struct VisitOrder {
  std::span<const std::uint32_t> indices;
  /// The same entities, as a mask for each block up to the last that has any.
  std::span<const Word> masks;
};

/// A type-erased callback for one piece. Pieces are numbered from zero, in index order.
struct PieceWork {
  void* self = nullptr;
  void (*run)(void* self, MatchCursor& piece, std::size_t number) = nullptr;
  /// The result depends on where the pieces are cut, as a reduction's does.
  bool exact = false;
  /// If set, the pieces are consecutive in this order, and `run` is called many times for each.
  const VisitOrder* order = nullptr;
};

/// Cuts the matches into at most `most_pieces`, and runs `work` on each, on any threads. For exact
/// work the cuts depend only on which entities match.
void run_pieces(const Selection& selection, const PieceWork& work);

/// F takes the result so far as `T&`, and changes it instead of returning a new one.
template <class F, class T, class... Args>
concept UpdatesInPlace =
    std::is_invocable_v<const F&, T&, Args...> && !std::is_invocable_v<const F&, T, Args...>;

template <class F, class T, class... Args>
concept Combines = std::is_invocable_r_v<T, const F&, T, Args...> || UpdatesInPlace<F, T, Args...>;

template <class F, class T, class... Args>
INLAY_INLINE void combine(const F& function, T& result, Args&&... args) {
  if constexpr (UpdatesInPlace<F, T, Args...>) {
    function(result, static_cast<Args&&>(args)...);
  } else {
    result = function(std::move(result), static_cast<Args&&>(args)...);
  }
}

template <class Set>
struct Parallel {
  using Walker = Walk<typename Set::Handed>;

  template <class Body>
  static void split(const Selection& selection, bool exact, const VisitOrder* order, Body body) {
    run_pieces(selection, {&body,
                           [](void* self, MatchCursor& piece, std::size_t number) {
                             (*static_cast<Body*>(self))(piece, number);
                           },
                           exact, order});
  }

  template <class F>
  static void each(const Selection& selection, F& callback, const VisitOrder* order = nullptr) {
    if constexpr (Walker::template check<F>()) {
      constexpr bool shareable = fits<const F>;
      static_assert(shareable,
                    "inlay: threads share par_each's callback, so it cannot be mutable. Use "
                    "par_reduce to gather a result.");
      if constexpr (shareable) {
        split(selection, false, order, [&](MatchCursor& piece, std::size_t) {
          Walker::each(piece, std::as_const(callback));
        });
      }
    }
  }

  template <class T, class Fold, class Merge>
  static T reduce(const Selection& selection, const T& init, const Fold& fold, const Merge& merge) {
    constexpr bool folds = fits<Step<T, Fold>>;
    constexpr bool merges = Combines<Merge, T, T>;
    static_assert(folds,
                  "inlay: par_reduce's fold takes the result so far and then what each's callback "
                  "would, and returns the new result. It cannot be mutable.");
    static_assert(!folds || merges, "inlay: par_reduce's merge takes two results and returns one.");
    if constexpr (folds && merges) {
      // One result for each piece. Small ones are on the stack, so that nothing is allocated.
      using Piece = std::optional<T>;
      std::conditional_t<sizeof(T) <= 64, Piece[most_pieces], std::vector<Piece>> results;
      if constexpr (sizeof(T) > 64) results.resize(most_pieces);
      split(selection, true, nullptr, [&](MatchCursor& piece, std::size_t number) {
        Step<T, Fold> step{init, fold};
        Walker::each(piece, step);
        results[number].emplace(std::move(step.result));
      });
      if (!results[0]) return init;
      T total = std::move(*results[0]);
      for (std::size_t i = 1; i < most_pieces && results[i]; ++i) {
        combine(merge, total, std::move(*results[i]));
      }
      return total;
    }
    return init;
  }

 private:
  /// Whether F can be the loop's callback. The second form is only tried if the first fails.
  template <class F>
  static constexpr bool fits =
      requires { requires Walker::template takes_values<F> || Walker::template takes_entity<F>; };

  /// The loop's callback for one piece of a reduction.
  template <class T, class Fold>
  struct Step {
    template <class... Args>
      requires Combines<Fold, T, Args...>
    INLAY_INLINE void operator()(Args&&... args) {
      combine(fold, result, static_cast<Args&&>(args)...);
    }

    T result;
    const Fold& fold;
  };
};

}  // namespace inlay::detail
