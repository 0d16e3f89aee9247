#include "core/rows.hpp"

#include <bit>
#include <cstring>

#include "core/column.hpp"

namespace inlay::detail {
namespace {

/// The lowest slot, shifted to place `i` of four 16-bit fields. Anything, if the mask is empty.
INLAY_INLINE Word take_slot(Word& mask, unsigned i) noexcept {
  const Word slot = lowest_bit(std::exchange(mask, without_lowest_bit(mask)) | bit_at(63));
  return slot << 16 * (std::endian::native == std::endian::little ? i : 3 - i);
}

/// How many matches a block has is hard to predict, so this writes four offsets at a time, and the
/// next block overwrites those that were too many.
INLAY_INLINE std::size_t write_offsets(const Slice& slice, std::uint16_t* offsets) noexcept {
  std::size_t count = 0;
  const Word* masks = slice.masks;
  for (const std::uint32_t segment : SetBits(slice.segments)) {
    Word mask = *masks++;
    std::uint16_t* to = offsets + std::exchange(count, count + count_bits(mask));
    do {
      Word four = segment * Word{0x0040'0040'0040'0040} + take_slot(mask, 0);
      four += take_slot(mask, 1);
      four += take_slot(mask, 2);
      four += take_slot(mask, 3);
      std::memcpy(to, &four, sizeof four);
      to += 4;
    } while (mask != 0);
  }
  return count;
}

INLAY_INLINE void write_pointers(const Column& column, Role role, const Slice& slice, void** to,
                                 std::size_t stride) noexcept {
  const Page& page = *column.pages[slice.page];
  const std::size_t size = column.type.size;
  const auto for_each_row = [&](auto pointer_to) {
    for (const std::uint32_t offset : std::span(slice.offsets, slice.count)) {
      *std::exchange(to, to + stride) = pointer_to(offset >> 6, slot_of(offset));
    }
  };
  const Word pooled = page.pooled & slice.segments;
  if (role == Role::required && pooled == slice.segments) {
    for_each_row([&](std::uint32_t segment, std::uint32_t slot) {
      return *pointer_for(page.values[segment], page.present[segment], slot);
    });
  } else if (role == Role::required && pooled == 0 && !column.type.tag) {
    for_each_row([&](std::uint32_t segment, std::uint32_t slot) {
      return static_cast<char*>(page.values[segment]) + slot * size;
    });
  } else {
    for_each_row([&](std::uint32_t segment, std::uint32_t slot) {
      const Word present = page.present[segment];
      return has_bit(present, slot) ? column.value_in(page.values[segment], present, slot)
                                    : nullptr;
    });
  }
}

INLAY_INLINE void write_rows_inline(const LoopState& loop, Slice& slice, std::uint16_t* offsets,
                                    void** rows) noexcept {
  slice.count = static_cast<std::uint32_t>(write_offsets(slice, offsets));
  slice.offsets = offsets;
  slice.rows = rows;
  const std::size_t handed = loop.selection.handed;
  for (std::size_t i = 0; i < handed; ++i) {
    write_pointers(column_of(*loop.columns[i]), loop.selection.terms[i].role, slice, rows + i,
                   handed);
  }
}

#if INLAY_AVX2_TWIN
[[gnu::flatten]] INLAY_AVX2 void write_rows_avx2(const LoopState& loop, Slice& slice,
                                                 std::uint16_t* offsets, void** rows) noexcept {
  write_rows_inline(loop, slice, offsets, rows);
}
#endif

}  // namespace

void write_rows(const LoopState& loop, Slice& slice, std::uint16_t* offsets, void** rows) noexcept {
#if INLAY_AVX2_TWIN
  if (loop.selection.storage->avx2) return write_rows_avx2(loop, slice, offsets, rows);
#endif
  write_rows_inline(loop, slice, offsets, rows);
}

}  // namespace inlay::detail
