// Bit tricks on the 64-bit words that stand for a block's slots or a page's blocks.
#pragma once

#include <inlay/core/detail/config.hpp>

#include <cstdint>

#if !INLAY_GNU_EXTENSIONS
#include <bit>
#endif

namespace inlay::detail {

using Word = std::uint64_t;

inline constexpr Word all_bits = ~Word{0};

/// The bit for `position`, which counts modulo 64.
INLAY_INLINE constexpr Word bit_at(std::uint32_t position) noexcept {
  return Word{1} << (position & 63);
}

INLAY_INLINE constexpr bool has_bit(Word word, std::uint32_t position) noexcept {
  return (word >> (position & 63) & 1) != 0;
}

INLAY_INLINE constexpr Word bits_below(std::uint32_t position) noexcept {
  return bit_at(position) - 1;
}

INLAY_INLINE constexpr Word bits_above(std::uint32_t position) noexcept {
  return ~Word{1} << (position & 63);
}

INLAY_INLINE constexpr Word without_lowest_bit(Word word) noexcept { return word & (word - 1); }

/// Adding the lowest bit carries through the run of set bits that it starts.
INLAY_INLINE constexpr Word without_lowest_run(Word word) noexcept {
  return word & (word + (word & (~word + 1)));
}

/// Sums neighbours in ever wider fields.
INLAY_INLINE constexpr std::uint32_t count_bits_portable(Word word) noexcept {
  word -= word >> 1 & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
  word = (word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f;
  return static_cast<std::uint32_t>(word * 0x0101010101010101 >> 56);
}

/// The popcnt instruction where it may be used, and never a library call. Without that instruction
/// g++ makes a call of the builtin, and with it clang does not always recognise the sum.
INLAY_INLINE constexpr std::uint32_t count_bits(Word word) noexcept {
#if defined(__clang__)
  return static_cast<std::uint32_t>(__builtin_popcountll(word));
#else
  return count_bits_portable(word);
#endif
}

/// The position of the lowest set bit. `word` is not zero.
INLAY_INLINE constexpr std::uint32_t lowest_bit(Word word) noexcept {
#if INLAY_GNU_EXTENSIONS
  return static_cast<std::uint32_t>(__builtin_ctzll(word));
#else
  return static_cast<std::uint32_t>(std::countr_zero(word));
#endif
}

/// The position just past the lowest run of set bits. `word` is not zero.
INLAY_INLINE constexpr std::uint32_t end_of_lowest_run(Word word) noexcept {
  const Word carried = word + (word & (~word + 1));
  return carried != 0 ? lowest_bit(carried) : 64;
}

/// The positions of a word's set bits, lowest first, for a range-for.
class SetBits {
 public:
  struct End {};

  INLAY_INLINE constexpr explicit SetBits(Word word) noexcept : word_(word) {}
  INLAY_INLINE constexpr SetBits begin() const noexcept { return *this; }
  INLAY_INLINE static constexpr End end() noexcept { return {}; }
  INLAY_INLINE constexpr std::uint32_t operator*() const noexcept { return lowest_bit(word_); }
  INLAY_INLINE constexpr void operator++() noexcept { word_ = without_lowest_bit(word_); }
  INLAY_INLINE constexpr bool operator!=(End) const noexcept { return word_ != 0; }

 private:
  Word word_;
};

}  // namespace inlay::detail
