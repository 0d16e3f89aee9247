// How a loop reaches the values of its terms, in arrays, pointer lists and rows.
#pragma once

#include <inlay/core/detail/term_list.hpp>
#include <inlay/core/detail/values.hpp>

#include <cstddef>
#include <utility>

namespace inlay::detail {

/// Whether every loop looks a term's values up by the presence word, and so takes either form.
template <class Term>
constexpr bool is_looked_up = Term::role == Role::optional || is_indirect<typename Term::Component>;

/// A term's value in a slot, or null if it is optional and absent. Unless the caller says that the
/// segment `MayBePooled`, it is an array or the term is looked up.
template <class Term, bool MayBePooled>
INLAY_INLINE typename Term::Value* term_value(void* values, Word present,
                                              std::size_t slot) noexcept {
  using T = typename Term::Value;
  const auto narrow = static_cast<std::uint32_t>(slot);
  if constexpr (Term::role == Role::optional) {
    return has_bit(present, narrow) ? value_in<T>(values, present, narrow) : nullptr;
  } else {
    return MayBePooled || is_looked_up<Term> ? value_in<T>(values, present, narrow)
                                             : array_element<T>(values, slot);
  }
}

/// One term's values in a segment.
template <class Term>
struct BlockValues {
  void* values = nullptr;
  Word present = 0;

  INLAY_INLINE static BlockValues from(const Storage&, void* values, Word present) noexcept {
    return {values, present};
  }

  template <bool MayBePooled = false>
  INLAY_INLINE typename Term::Argument at(std::size_t slot) const noexcept {
    if constexpr (Term::role == Role::optional) {
      return term_value<Term, MayBePooled>(values, present, slot);
    } else {
      return *term_value<Term, MayBePooled>(values, present, slot);
    }
  }
};

/// The segments of a page in which a term needs `MayBePooled`.
template <class Term>
INLAY_INLINE Word pooled_segments([[maybe_unused]] const Page& page) noexcept {
  if constexpr (is_looked_up<Term> || is_tag<typename Term::Component>) {
    return 0;
  } else {
    return page.pooled;
  }
}

/// Values that are right for one slot, without `MayBePooled`, whatever the segment's form.
template <class Term>
INLAY_INLINE BlockValues<Term> values_for_slot(const Storage& storage, const Page& page,
                                               std::uint32_t segment, std::uint32_t slot) {
  void* values = page.values[segment];
  if (!is_looked_up<Term> && is_pooled(values)) {
    values = array_around(*pointer_for(values, page.present[segment], slot), slot,
                          sizeof(typename Term::Component));
  }
  return BlockValues<Term>::from(storage, values, page.present[segment]);
}

template <class Term>
INLAY_INLINE BlockValues<Term> values_in_block(const Storage& storage, const Page& page,
                                               std::uint32_t segment) {
  return BlockValues<Term>::from(storage, page.values[segment], page.present[segment]);
}

/// Whether a term's array in one segment directly follows its array in the segment before.
template <class Term>
INLAY_INLINE bool follows_on([[maybe_unused]] const Page& page,
                             [[maybe_unused]] std::uint32_t segment) noexcept {
  using T = typename Term::Component;
  if constexpr (is_looked_up<Term>) {
    return false;
  } else {
    return is_tag<T> || page.values[segment] == static_cast<T*>(page.values[segment - 1]) + 64;
  }
}

/// For a full block, the lowest of `segments`: how many blocks from it on are full too, and have
/// their arrays end to end. A pool mostly gives them out so, and one long loop over them ends in
/// fewer mispredicted branches.
template <class... Terms, std::size_t... I>
INLAY_INLINE std::uint32_t count_joined(Word segments, const Word* masks,
                                        [[maybe_unused]] Page* const* pages,
                                        std::index_sequence<I...>) noexcept {
  const std::uint32_t first = lowest_bit(segments);
  const std::uint32_t end = end_of_lowest_run(segments);
  std::uint32_t next = first + 1;
  while (next < end && masks[next - first] == all_bits &&
         (follows_on<Terms>(*pages[I], next) && ...))
    ++next;
  return next - first;
}

/// A row's pointer, as a segment that has only slot 0: an array or, for a term that is looked up, a
/// pointer list.
template <class Term>
INLAY_INLINE BlockValues<Term> value_in_row(const Storage& storage, void* const& pointer) {
  if constexpr (is_looked_up<Term>) {
    void* const list = pooled_storage(const_cast<void**>(&pointer));
    INLAY_ASSUME(is_pooled(list));
    return BlockValues<Term>::from(storage, list, pointer != nullptr ? 1 : 0);
  } else {
    return BlockValues<Term>::from(storage, pointer, 1);
  }
}

/// Raises the dirty flags of the segments in which a term is handed out mutable. Thread-safe.
template <class Term>
INLAY_INLINE void flag_segments([[maybe_unused]] Page& page,
                                [[maybe_unused]] Word segments) noexcept {
  if constexpr (Term::writes) {
    if constexpr (Term::role == Role::optional) segments &= page.open;
    Word& dirty = page.versions.dirty_segments;
    if ((segments & ~load_bits(dirty)) != 0) set_bits(dirty, segments);
  }
}

}  // namespace inlay::detail
