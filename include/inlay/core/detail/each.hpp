// The second half of each: visits the matches that a Loop has listed. The user's callback is
// inlined here.
//
// A slice with rows is one flat loop. In any other, a block is visited in one of four ways. If all
// 64 slots match, it is a counted loop over arrays, which the compiler vectorises. If nearly all
// do, it is such a loop for each run of matches. Otherwise it walks the set bits, with or without
// looking for pointer lists. After each call the loop compares the Structure counter (see
// MatchCursor). When the callback only reads and writes components, the compiler sees that it
// cannot move, and drops the test.
//
// On x86 with g++ or clang, the loop is compiled twice, with and without AVX2, and the CPU decides
// at run time. The AVX2 version leaves out FMA, so both give the same bits.
#pragma once

#include <inlay/core/detail/loop.hpp>

#include <utility>

namespace inlay::detail {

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

  /// Calls back for the entity at `first + slot`. `generations` starts at `first`.
  template <bool MayBePooled = false, class F>
  INLAY_INLINE static void call(F& callback, [[maybe_unused]] const std::uint32_t* generations,
                                [[maybe_unused]] std::uint32_t first,
                                [[maybe_unused]] std::size_t slot,
                                const BlockValues<Terms>&... values) {
    if constexpr (takes_values<F>) {
      static_cast<void>(callback(values.template at<MayBePooled>(slot)...));
    } else {
      static_cast<void>(
          callback(make_entity(first + static_cast<std::uint32_t>(slot), generations[slot]),
                   values.template at<MayBePooled>(slot)...));
    }
  }

  /// Each of these visits some of the slots from `first` on, until the callback restructures the
  /// world. Then it returns false, with `slot` where it did. For a callback that visibly cannot,
  /// the compiler vectorises the ranges.
  template <bool MayBePooled, class F>
  INLAY_INLINE static bool visit_bits(const Storage& storage, const Structure& counter, F& callback,
                                      std::uint32_t first, std::size_t& slot, Word mask,
                                      const BlockValues<Terms>... values) {
    const Structure before = counter;
    const std::uint32_t* const generations = storage.generations + first;
    do {
      slot = lowest_bit(mask);
      call<MayBePooled>(callback, generations, first, slot, values...);
      if (!INLAY_LIKELY(counter == before)) return false;
      mask = without_lowest_bit(mask);
    } while (mask != 0);
    return true;
  }

  template <class F>
  INLAY_INLINE static bool visit_range(const Storage& storage, const Structure& counter,
                                       F& callback, std::uint32_t first, std::size_t& slot,
                                       std::size_t end, const BlockValues<Terms>... values) {
    const Structure before = counter;
    const std::uint32_t* const generations = storage.generations + first;
    for (; slot < end; ++slot) {
      call(callback, generations, first, slot, values...);
      if (!INLAY_LIKELY(counter == before)) return false;
    }
    return true;
  }

  /// Visits `mask` in the lowest of `segments`. If that is full, it may go on through more blocks,
  /// and then leaves `segments` and `masks` at the last that it reached.
  template <class F>
  INLAY_INLINE static bool visit_block(const Storage& storage, const Structure& counter,
                                       F& callback, std::uint32_t first, std::size_t& slot,
                                       Word mask, bool pooled, Word& segments, const Word*& masks,
                                       Page* const* pages, const BlockValues<Terms>... values) {
    if (!INLAY_LIKELY(!pooled)) {
      return visit_bits<true>(storage, counter, callback, first, slot, mask, values...);
    }
    if (INLAY_LIKELY(count_bits(mask) < nearly_full)) {
      return visit_bits<false>(storage, counter, callback, first, slot, mask, values...);
    }
    if (mask == all_bits) {
      const std::size_t end = 64 * std::size_t{count_joined<Terms...>(segments, masks, pages,
                                                                      std::index_sequence<I...>{})};
      const bool is_done = visit_range(storage, counter, callback, first, slot = 0, end, values...);
      const std::size_t passed = (is_done ? end - 1 : slot) / 64;
      segments &= all_bits << (lowest_bit(segments) + passed);
      masks += passed;
      return is_done;
    }
    for (; mask != 0; mask = without_lowest_run(mask)) {
      if (!visit_range(storage, counter, callback, first, slot = lowest_bit(mask),
                       end_of_lowest_run(mask), values...))
        return false;
    }
    return true;
  }

  template <class F>
  INLAY_INLINE static void visit_blocks(const Storage& storage, const Structure& counter,
                                        MatchCursor& cursor, F& callback, const Slice& slice,
                                        Page* const* pages) {
    const std::uint32_t start = slice.page << 12;
    const Word pooled = (pooled_segments<Terms>(*pages[I]) | ... | Word{0});
    const Word* masks = slice.masks;
    Word segments = slice.segments;
    Word mask = *masks;
    std::uint32_t first = 0;
    std::size_t slot = 0;
    const auto index = [&] { return first + static_cast<std::uint32_t>(slot); };
    OnExit unwind([&] { cursor.leave_at(index()); });
    while (true) {
      const std::uint32_t segment = lowest_bit(segments);
      first = start | segment << 6;
      if (!INLAY_LIKELY(visit_block(storage, counter, callback, first, slot, mask,
                                    has_bit(pooled, segment), segments, masks, pages,
                                    values_in_block<Terms>(storage, *pages[I], segment)...))) {
        if (!cursor.can_go_on(index())) break;
        if ((mask &= bits_above(index())) != 0) continue;
      }
      if ((segments = without_lowest_bit(segments)) == 0) break;
      mask = *++masks;
    }
    unwind.cancel();
  }

  /// Visits rows from `row` on until the callback restructures the world, and leaves `row` at the
  /// one in which it did, or at the end.
  template <class F>
  INLAY_INLINE static void visit_rows_from(const Storage& storage, const Structure& counter,
                                           F& callback, const Slice& slice, std::size_t& row) {
    const Structure before = counter;
    const std::uint32_t* const generations = storage.generations;
    const std::uint32_t start = slice.page << 12;
    const std::uint16_t* const offsets = slice.offsets;
    [[maybe_unused]] void* const* const rows = slice.rows;
    for (const std::size_t count = slice.count; row < count; ++row) {
      const std::uint32_t index = start | offsets[row];
      call(callback, generations + index, index, 0,
           value_in_row<Terms>(storage, rows[row * sizeof...(Terms) + I])...);
      if (!INLAY_LIKELY(counter == before)) return;
    }
  }

  template <class F>
  INLAY_INLINE static void visit_rows(const Storage& storage, const Structure& counter,
                                      MatchCursor& cursor, F& callback, const Slice& slice) {
    const std::size_t count = slice.count;
    std::size_t row = 0;
    const auto index = [&] { return slice.page << 12 | slice.offsets[row]; };
    OnExit unwind([&] { cursor.leave_at(index()); });
    for (;; ++row) {
      visit_rows_from(storage, counter, callback, slice, row);
      if (INLAY_LIKELY(row == count) || !cursor.can_go_on(index())) break;
    }
    unwind.cancel();
  }

  template <class F>
  INLAY_INLINE static void walk(MatchCursor& cursor, F& callback) {
    const Storage& storage = *cursor.loop().selection.storage;
    const Structure& counter = *cursor.loop().counter;
    [[maybe_unused]] ColumnHead* const* const columns = cursor.loop().columns;
    while (const Slice* const slice = cursor.next()) {
      Page* const pages[] = {columns[I]->pages[slice->page]..., nullptr};
      (flag_segments<Terms>(*pages[I], slice->segments), ...);
      if (slice->offsets != nullptr) {
        visit_rows(storage, counter, cursor, callback, *slice);
      } else {
        visit_blocks(storage, counter, cursor, callback, *slice, pages);
      }
    }
  }

  template <class F>
  INLAY_VECTORISE INLAY_NOINLINE static void walk_portable(MatchCursor& cursor, F& callback) {
    walk(cursor, callback);
  }

#if INLAY_AVX2_TWIN
  template <class F>
  INLAY_AVX2 INLAY_VECTORISE INLAY_NOINLINE static void walk_avx2(MatchCursor& cursor,
                                                                  F& callback) {
    walk(cursor, callback);
  }
#endif

  template <class F>
  static void each(MatchCursor& cursor, F& callback) {
#if INLAY_AVX2_TWIN
    if (cursor.loop().selection.storage->avx2) return walk_avx2(cursor, callback);
#endif
    walk_portable(cursor, callback);
  }
};

template <class Set, class F>
INLAY_INLINE void each_match(Storage& storage, const SystemAccess* access, F& callback) {
  using Walker = Walk<typename Set::Handed>;
  if constexpr (Walker::template check<F>()) {
    if (is_plainly_empty(storage, access, typename Set::All{})) return;
    const Loop loop(select<Set>(storage, access), Visits::slices);
    Walker::each(loop.cursor(), callback);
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
