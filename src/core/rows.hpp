// Turns a slice's masks into rows (see Slice).
#pragma once

#include <inlay/core/detail/loop.hpp>

namespace inlay::detail {

/// write_rows may store this many offsets past the last.
inline constexpr std::size_t spare_offsets = 4;

/// Gives a slice rows, in memory that has room for them.
void write_rows(const LoopState& loop, Slice& slice, std::uint16_t* offsets, void** rows) noexcept;

}  // namespace inlay::detail
