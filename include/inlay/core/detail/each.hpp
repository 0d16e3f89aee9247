// The second half of each and each_block: visits the matches that a Loop has listed. The user's
// callback is inlined here.
//
// A block is visited in one of three ways. If all 64 slots match, it is a counted loop over arrays,
// which the compiler vectorises. If nearly all do, it is such a loop for each run of matches.
// Otherwise it walks the set bits. After each call the loop compares the Structure counter, and
// matches the block again if that has moved. When the callback only reads and writes components,
// the compiler sees that it cannot move, and drops the test.
//
// On x86 with g++ or clang, the loop of `each` is compiled twice, with and without AVX2, and the
// CPU decides at run time. The AVX2 version leaves out FMA, so both give the same bits.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <utility>

namespace inlay::detail {

/// From this many matches in a block on, looping over each run of them beats walking the bits.
inline constexpr std::uint32_t nearly_full = 58;

/// The loops for one list of terms. `Handed` are those whose values the callback takes.
template <class Handed, class Positions = std::make_index_sequence<Handed::size>>
struct Walk;

template <class... Terms, std::size_t... I>
struct Walk<List<Terms...>, std::index_sequence<I...>> {
  template <class F>
  static constexpr bool takes_values = std::is_invocable_v<F&, typename Terms::Argument...>;

  template <class F>
  static constexpr bool takes_entity = std::is_invocable_v<F&, Entity, typename Terms::Argument...>;

  template <class F>
  static constexpr bool check() noexcept {
    if constexpr (takes_values<F>) {
      return true;
    } else {
      static_assert(takes_entity<F>,
                    "inlay: the callback must take the query's components in order, after an "
                    "optional Entity: T& for T, const T& for const T, and T* for T*. It takes "
                    "nothing for With and Without.");
      return takes_entity<F>;
    }
  }

  template <class F>
  INLAY_INLINE static void call(F& callback, [[maybe_unused]] const std::uint32_t* generations,
                                [[maybe_unused]] std::uint32_t first,
                                [[maybe_unused]] std::size_t slot,
                                const BlockValues<Terms>&... values) {
    if constexpr (takes_values<F>) {
      static_cast<void>(callback(values[slot]...));
    } else {
      static_cast<void>(
          callback(make_entity(first + static_cast<std::uint32_t>(slot), generations[slot]),
                   values[slot]...));
    }
  }

  /// Visits `mask` until the callback restructures the world, and returns the slots not yet passed.
  /// For a callback that visibly cannot, the compiler drops the test and vectorises the runs.
  template <class F>
  INLAY_INLINE static Word visit(const Storage& storage, F& callback, std::uint32_t block,
                                 Word mask, const BlockValues<Terms>... values) {
    const Structure before = storage.structure;
    const Word others = ~mask;
    const std::uint32_t first = block << 6;
    const std::uint32_t* const generations = storage.generations + first;
    if (INLAY_LIKELY(count_bits(mask) < nearly_full)) {
      do {
        const std::uint32_t slot = lowest_bit(mask);
        call(callback, generations, first, slot, values...);
        if (!INLAY_LIKELY(storage.structure == before)) return bits_above(slot);
        mask = without_lowest_bit(mask);
      } while (mask != 0);
    } else if (mask == all_bits) {
      for (std::uint32_t slot = 0; slot < 64; ++slot) {
        call(callback, generations, first, slot, values...);
        if (!INLAY_LIKELY(storage.structure == before)) return bits_above(slot);
      }
    } else {
      for (; mask != 0; mask = without_lowest_run(mask)) {
        const std::size_t end = end_of_lowest_run(mask);
        for (std::size_t slot = lowest_bit(mask); slot < end; ++slot) {
          call(callback, generations, first, slot, values...);
          if (!INLAY_LIKELY(storage.structure == before))
            return bits_above(static_cast<std::uint32_t>(slot));
        }
      }
    }
    return others;
  }

  template <class F>
  INLAY_INLINE static Word flag_and_visit(const Storage& storage, F& callback, std::uint32_t block,
                                          Word mask, [[maybe_unused]] Page* const* pages,
                                          const BlockValues<Terms>... values) {
    (values.flag(*pages[I], block, mask), ...);
    return visit(storage, callback, block, mask, values...);
  }

  /// What a block needs once the world has changed, or if someone watches what is written. Returns
  /// those of `waiting` to visit now.
  INLAY_INLINE static Word recheck(const Loop& loop, std::uint32_t block, Word waiting,
                                   ColumnHead** columns) {
    const Word mask = loop.still_matching(block, waiting, columns);
    if (mask == 0) return 0;
    [[maybe_unused]] Page* const pages[] = {columns[I]->pages[block >> 6]..., nullptr};
    (BlockValues<Terms>::in(loop.storage(), *pages[I], block)
         .hand_out(*pages[I], *columns[I], block, mask),
     ...);
    return mask;
  }

  /// Goes through the list a page at a time. The inner loop is the fast path, for while the
  /// structure is unchanged and nobody watches what is written. Anything else leaves it, and goes
  /// through `recheck`.
  template <class F>
  INLAY_INLINE static void walk(const Loop& loop, MatchCursor cursor, ColumnHead** columns,
                                F& callback) {
    const Storage& storage = loop.storage();
    std::uint32_t page = 0;
    Word segments = 0;
    const Word* masks = nullptr;
    while (cursor.next_page(page, segments, masks)) {
      // The slots of the first of `segments` that have yet to be passed.
      Word waiting = *masks;
      do {
        const Structure before = storage.structure;
        const bool is_fast =
            before == loop.began() && !((Terms::writes && columns[I]->watched) || ...);
        std::uint32_t block = page << 6 | lowest_bit(segments);
        Word mask = INLAY_LIKELY(is_fast) ? waiting : recheck(loop, block, waiting, columns);
        [[maybe_unused]] Page* const pages[] = {columns[I]->pages[page]..., nullptr};
        // On the fast path, this goes on to the end of the page. It makes no call of its own, so
        // it keeps what it needs in registers.
        while (true) {
          waiting &= mask == 0
                         ? 0
                         : flag_and_visit(storage, callback, block, mask, pages,
                                          BlockValues<Terms>::in(storage, *pages[I], block)...);
          if (!INLAY_LIKELY(is_fast && storage.structure == before)) break;
          waiting = 0;
          if (without_lowest_bit(segments) == 0) break;
          segments = without_lowest_bit(segments);
          block = page << 6 | lowest_bit(segments);
          mask = waiting = *++masks;
        }
        if (waiting != 0) continue;
        segments = without_lowest_bit(segments);
        if (segments != 0) waiting = *++masks;
      } while (segments != 0);
    }
  }

  template <class F>
  INLAY_VECTORISE INLAY_NOINLINE static void walk_portable(const Loop& loop, MatchCursor cursor,
                                                           ColumnHead** columns, F& callback) {
    walk(loop, cursor, columns, callback);
  }

#if INLAY_AVX2_TWIN
  template <class F>
  INLAY_AVX2 INLAY_VECTORISE INLAY_NOINLINE static void walk_avx2(const Loop& loop,
                                                                  MatchCursor cursor,
                                                                  ColumnHead** columns,
                                                                  F& callback) {
    walk(loop, cursor, columns, callback);
  }
#endif

  template <class F>
  static void each(const Loop& loop, MatchCursor cursor, ColumnHead** columns, F& callback) {
#if INLAY_AVX2_TWIN
    if (loop.storage().avx2) return walk_avx2(loop, cursor, columns, callback);
#endif
    walk_portable(loop, cursor, columns, callback);
  }

  template <class F>
  static constexpr bool takes_arrays = std::is_invocable_v<F&, Word, typename Terms::Value*...>;

  template <class F>
  static constexpr bool check_block() noexcept {
    constexpr bool arrays =
        ((Terms::role == Role::required && !Terms::follows_link &&
          !is_tag<typename Terms::Component> && !is_indirect<typename Terms::Component>) &&
         ...);
    static_assert(arrays,
                  "inlay: each_block hands out arrays, which optional terms, tags and indirect "
                  "components do not have. Put a tag in With<>, or use each.");
    if constexpr (!arrays || takes_arrays<F>) {
      return arrays;
    } else {
      constexpr bool fits = std::is_invocable_v<F&, Word, const Entity*, typename Terms::Value*...>;
      static_assert(fits,
                    "inlay: each_block's callback takes a std::uint64_t mask, optionally a const "
                    "Entity*, and then a pointer for each component, const where the query is.");
      return fits;
    }
  }

  template <class F>
  static void each_block(const Loop& loop, ColumnHead** columns, F& callback) {
    MatchCursor cursor = loop.cursor();
    std::uint32_t block = 0;
    Word mask = 0;
    while (cursor.next(block, mask)) {
      mask = loop.still_matching(block, mask, columns, true);
      if (mask == 0) continue;
      if constexpr (takes_arrays<F>) {
        static_cast<void>(
            callback(mask, array<Terms>(loop.storage(), *columns[I], block, mask)...));
      } else {
        Entity entities[64];
        for (const std::uint32_t slot : SetBits(mask)) {
          entities[slot] = loop.storage().entity_at(block << 6 | slot);
        }
        static_cast<void>(callback(mask, static_cast<const Entity*>(entities),
                                   array<Terms>(loop.storage(), *columns[I], block, mask)...));
      }
    }
  }

  template <class Term>
  static typename Term::Value* array(const Storage& storage, ColumnHead& column,
                                     std::uint32_t block, Word mask) noexcept {
    if (!column.fast_path) expose_block(column, block);
    Page& page = *column.pages[block >> 6];
    const auto values = BlockValues<Term>::in(storage, page, block);
    values.hand_out(page, column, block, mask);
    return static_cast<typename Term::Value*>(values.values);
  }
};

template <class Set>
Selection select(Storage& storage, const SystemAccess* access) noexcept {
  return {&storage, TermTable<typename Set::All>::terms, access};
}

template <class Set, class F>
void each_match(Storage& storage, const SystemAccess* access, F& callback) {
  using Walker = Walk<typename Set::Handed>;
  if constexpr (Walker::template check<F>()) {
    ColumnHead* columns[Set::All::size];
    const Loop loop(select<Set>(storage, access), columns);
    Walker::each(loop, loop.cursor(), columns, callback);
  }
}

template <class Set>
constexpr bool check_read_only() noexcept {
  static_assert(!Set::writes,
                "inlay: a const World only gives const components. Write const T in the query, or "
                "const T& in the callback.");
  return !Set::writes;
}

template <class Set>
constexpr void check_no_marks() noexcept {
  static_assert(!Set::has_marks,
                "inlay: Added and Changed mean \"since this system last ran\", so they belong in a "
                "system's Query parameter. Elsewhere, use a Tracker.");
}

/// World::each, which reads its terms off the callback.
template <bool ReadOnly, class F>
void each_by_parameters(Storage& storage, F& callback) {
  static_assert(HasParameters<F>,
                "inlay: world.each reads its terms from the callback's parameter types, so they "
                "cannot be auto. Name them, or write world.query<T...>().each(callback).");
  if constexpr (HasParameters<F>) {
    using From = TermsFromParameters<ParametersOf<F>>;
    using Set = typename From::Set;
    if constexpr (From::check()) {
      if constexpr (Set::check()) {
        if constexpr (check_read_only<std::conditional_t<ReadOnly, Set, TermsOf<>>>()) {
          each_match<Set>(storage, nullptr, callback);
        }
      }
    }
  }
}

}  // namespace inlay::detail
