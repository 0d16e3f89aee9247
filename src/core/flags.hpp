// Reads 64 flags as one word.
#pragma once

#include <inlay/core/detail/bits.hpp>

#include <bit>
#include <cstring>

#if defined(__SSE2__) || defined(_M_X64)
#include <emmintrin.h>
#endif

namespace inlay::detail {

/// Multiplying eight bytes of 0 or 1 by this constant lines their low bits up in the top byte.
inline Word gather_flags_portable(const bool (&flags)[64]) noexcept {
  constexpr Word lines_up =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  Word word = 0;
  for (std::uint32_t first = 0; first < 64; first += 8) {
    Word bytes = 0;
    std::memcpy(&bytes, flags + first, sizeof bytes);
    word |= (bytes * lines_up >> 56) << first;
  }
  return word;
}

/// Bit `i` is `flags[i]`.
inline Word gather_flags(const bool (&flags)[64]) noexcept {
#if defined(__SSE2__) || defined(_M_X64)
  Word word = 0;
  for (std::uint32_t first = 0; first < 64; first += 16) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + first));
    word |= Word{static_cast<std::uint32_t>(_mm_movemask_epi8(_mm_slli_epi16(bytes, 7)))} << first;
  }
  return word;
#else
  return gather_flags_portable(flags);
#endif
}

}  // namespace inlay::detail
