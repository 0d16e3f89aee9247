// XXH3 again, in a file that is compiled for AVX2. It gives the same bits.

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace inlay::detail {

XXH64_hash_t hash_with_avx2(const char* bytes, size_t size, XXH64_hash_t seed) noexcept {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace inlay::detail
