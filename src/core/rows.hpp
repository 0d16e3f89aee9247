// Turns a slice's masks into rows (see Slice).
#pragma once

#include <inlay/core/detail/loop.hpp>

namespace inlay::detail {

/// write_rows may store this many offsets past the last.
inline constexpr std::size_t spare_offsets = 4;

/// The segments of a page in which some term that has a pointer in each row is pooled.
INLAY_INLINE Word pooled_segments(const LoopState& loop, std::uint32_t page) noexcept {
  Word pooled = 0;
  for (std::size_t i = 0; i < loop.selection.handed; ++i)
    pooled |= loop.columns[i]->pages[page]->pooled;
  return pooled;
}

/// Gives a slice rows, in memory that has room for them.
void write_rows(const LoopState& loop, Slice& slice, std::uint16_t* offsets, void** rows) noexcept;

}  // namespace inlay::detail
