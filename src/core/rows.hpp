// Turns a slice's masks into rows (see Slice).
#pragma once

#include <inlay/core/detail/loop.hpp>

namespace inlay::detail {

/// write_rows may store this many offsets past the last.
inline constexpr std::size_t spare_offsets = 4;

/// The segments of a page in which a required term that is handed out is pooled. An optional one
/// needs no rows, since it is tested for each entity anyway.
INLAY_INLINE Word pooled_segments(const LoopState& loop, std::uint32_t page) noexcept {
  Word pooled = 0;
  for (std::size_t i = 0; i < loop.selection.handed; ++i)
    if (loop.selection.terms[i].role == Role::required)
      pooled |= loop.columns[i]->pages[page]->pooled;
  return pooled;
}

/// Gives a slice rows, in memory that has room for them.
void write_rows(const LoopState& loop, Slice& slice, std::uint16_t* offsets, void** rows) noexcept;

}  // namespace inlay::detail
