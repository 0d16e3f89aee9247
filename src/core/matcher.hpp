// Finds a query's matches from the presence words. It is no template, so it is compiled once.
#pragma once

#include <inlay/core/detail/selection.hpp>

#include "core/column.hpp"

namespace inlay::detail {

/// Finds the column of each term.
INLAY_INLINE void resolve(const Selection& selection, ColumnHead** columns) {
  for (const TermInfo& term : selection.terms) {
    ColumnHead* const cached = cached_column(*selection.storage, *term.type);
    *columns++ = cached != nullptr ? cached : &column_of_term(selection, term);
  }
}

inline bool is_nested(const Selection& selection) noexcept {
  return selection.access != nullptr && selection.access->in_par_each != nullptr;
}

/// Finds the matches of one query from the top down, so that the cost follows the matches and not
/// the world. A column's BlockSet has a bit for each page, and below that a bit for each open
/// segment. ANDing those of the required terms leaves the blocks that may match. For each of them,
/// ANDing the presence words, inverted for an excluded term, gives the mask of matching slots. At
/// each level, an AnyOf ORs the words of its alternatives first.
class Matcher {
 public:
  INLAY_INLINE Matcher(const Selection& selection, ColumnHead* const* columns) noexcept
      : storage_(*selection.storage), terms_(selection.terms), columns_(columns) {}

  /// Calls `visit(page, segments)` for each page in which every required term has some of
  /// `segments`, while that returns true.
  template <class Visit>
  INLAY_INLINE void each_page(Visit visit) const {
    const std::uint32_t page_count = storage_.slot_count >> 12;
    for (std::uint32_t first = 0; first < page_count; first += 64) {
      const Word existing = page_count - first >= 64 ? all_bits : bits_below(page_count);
      const Word pages =
          existing & all_required([&](const BlockSet& set) { return set.in_group(first >> 6); });
      for (const std::uint32_t offset : SetBits(pages)) {
        const std::uint32_t page = first | offset;
        const Word segments = all_required([&](const BlockSet& set) { return set.in_page(page); });
        if (segments != 0 && !visit(page, segments)) return;
      }
    }
  }

  /// Writes a mask for each of `segments`.
  INLAY_INLINE void write_masks(std::uint32_t page, Word segments, Word* masks) const noexcept {
    write_plain_masks(page, segments, masks);
    if (!INLAY_LIKELY(!has_any_of())) narrow_by_any_of(page, segments, masks);
  }

  /// The slots of a block that satisfy every AnyOf.
  [[nodiscard]] Word any_of_mask(std::uint32_t block) const noexcept {
    return each_any_of([&](const Column& column, Role role) {
      return role == Role::required ? presence(column, block) : ~presence(column, block);
    });
  }

  /// Asks the terms that follow links about masks that the presence words gave.
  INLAY_INLINE void refine(std::uint32_t page, Word segments, Word* masks) const {
    for (const TermInfo& term : terms_) {
      if (INLAY_LIKELY(term.far_end == nullptr) || term.far_end->refine == nullptr) continue;
      Word* mask = masks;
      for (const std::uint32_t segment : SetBits(segments)) {
        *mask = term.far_end->refine(*term.far_end, storage_, page << 6 | segment, *mask);
        ++mask;
      }
    }
  }

  /// Those of a block's `slots` that match.
  [[nodiscard]] INLAY_INLINE Word mask_of(std::uint32_t block, Word slots) const {
    Word mask = storage_.alive[block] & slots;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].role == Role::required) mask &= presence(*columns_[i], block);
      if (terms_[i].role == Role::excluded) mask &= ~presence(*columns_[i], block);
    }
    if (!INLAY_LIKELY(!has_any_of())) mask &= any_of_mask(block);
    refine(block >> 6, bit_at(block), &mask);
    return mask;
  }

 private:
  [[nodiscard]] INLAY_INLINE bool has_any_of() const noexcept { return bool{terms_.back().any_of}; }

  /// `read(column, role)` gives the candidates for which a term holds.
  template <class Read>
  INLAY_NOINLINE Word each_any_of(Read read) const noexcept {
    AnyOfMask mask;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const AnyOfPart part = terms_[i].any_of;
      if (part) mask.add(part, read(column_of(*columns_[i]), part.role));
    }
    return mask.all;
  }

  void narrow_by_any_of(std::uint32_t page, Word segments, Word* masks) const noexcept {
    for (const std::uint32_t segment : SetBits(segments))
      *masks++ &= any_of_mask(page << 6 | segment);
  }

  template <class Read>
  INLAY_INLINE Word all_required(Read read) const noexcept {
    Word word = all_bits;
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      if (terms_[i].role == Role::required) word &= read(column_of(*columns_[i]).blocks);
    }
    if (INLAY_LIKELY(!has_any_of())) return word;
    return word & each_any_of([read](const Column& column, Role role) {
             return role == Role::required ? read(column.blocks) : all_bits;
           });
  }

  /// Calls `first(a, b, c)` with the presence words of the first three required terms, which most
  /// queries end with, and `narrow(words, flip)` for each other term that matters in the page.
  template <class First, class Narrow>
  INLAY_INLINE void combine(std::uint32_t page, First first, Narrow narrow) const noexcept {
    std::size_t next = 0;
    const auto next_required = [&](const Word* otherwise) -> const Word* {
      while (next < terms_.size() && terms_[next].role != Role::required) ++next;
      return next < terms_.size() ? columns_[next++]->pages[page]->present : otherwise;
    };
    const Word* const a = next_required(storage_.alive + (page << 6));
    const Word* const b = next_required(a);
    first(a, b, next_required(b));
    for (std::size_t i = 0; i < terms_.size(); ++i) {
      const Column& column = column_of(*columns_[i]);
      const bool excluded = terms_[i].role == Role::excluded;
      if (excluded ? column.blocks.in_page(page) != 0
                   : i >= next && terms_[i].role == Role::required) {
        narrow(column.pages[page]->present, excluded ? all_bits : 0);
      }
    }
  }

  INLAY_INLINE void write_plain_masks(std::uint32_t page, Word segments,
                                      Word* masks) const noexcept {
    if (segments != all_bits) return write_some_masks(page, segments, masks);
#if INLAY_AVX2_TWIN
    if (storage_.avx2) return write_all_masks_avx2(page, masks);
#endif
    write_all_masks(page, masks);
  }

  INLAY_INLINE void write_some_masks(std::uint32_t page, Word segments,
                                     Word* masks) const noexcept {
    combine(
        page,
        [=](const Word* a, const Word* b, const Word* c) {
          Word* mask = masks;
          for (const std::size_t segment : SetBits(segments))
            *mask++ = a[segment] & b[segment] & c[segment];
        },
        [=](const Word* words, Word flip) {
          Word* mask = masks;
          for (const std::size_t segment : SetBits(segments)) *mask++ &= words[segment] ^ flip;
        });
  }

  INLAY_INLINE void write_all_masks(std::uint32_t page, Word* __restrict masks) const noexcept {
    combine(
        page,
        [=](const Word* a, const Word* b, const Word* c) {
          for (std::size_t segment = 0; segment < 64; ++segment)
            masks[segment] = a[segment] & b[segment] & c[segment];
        },
        [=](const Word* words, Word flip) {
          for (std::size_t segment = 0; segment < 64; ++segment)
            masks[segment] &= words[segment] ^ flip;
        });
  }

#if INLAY_AVX2_TWIN
  INLAY_AVX2 INLAY_VECTORISE INLAY_NOINLINE void write_all_masks_avx2(std::uint32_t page,
                                                                      Word* masks) const noexcept {
    write_all_masks(page, masks);
  }
#endif

  const Storage& storage_;
  std::span<const TermInfo> terms_;
  ColumnHead* const* columns_;
};

}  // namespace inlay::detail
