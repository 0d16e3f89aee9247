#include "io/internal/packing.hpp"

#include <inlay/core/vector_path.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace inlay::detail {

XXH64_hash_t hash_with_avx2(const char* bytes, size_t size, XXH64_hash_t seed) noexcept;

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) noexcept {
#ifdef INLAY_HASH_AVX2
  static const bool has_avx2 = vector_path() == "avx2";
  if (has_avx2) return hash_with_avx2(bytes.data(), bytes.size(), seed);
#endif
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void compress(std::string_view bytes, std::string& out) {
  constexpr int fast_level = 1;
  const std::size_t start = out.size();
  out.resize(start + ZSTD_compressBound(bytes.size()));
  const std::size_t size =
      ZSTD_compress(out.data() + start, out.size() - start, bytes.data(), bytes.size(), fast_level);
  if (ZSTD_isError(size) != 0) fail(std::string("cannot compress: ") + ZSTD_getErrorName(size));
  out.resize(start + size);
}

Result<std::string> decompress(std::string_view frame, std::uint64_t size) {
  constexpr int largest_window_log = 23;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     &ZSTD_freeDCtx);
  if (!context) return Error("there is no memory to decompress it.");
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax, largest_window_log);

  std::string bytes;
  ZSTD_inBuffer in{frame.data(), frame.size(), 0};
  ZSTD_outBuffer out{nullptr, 0, 0};
  std::size_t status = 1;
  // The buffer may grow to one byte more than is expected, which shows a frame that has more.
  while (status != 0 && ZSTD_isError(status) == 0 && out.pos == out.size && out.pos <= size) {
    const std::uint64_t next = 4 * std::uint64_t{std::max(bytes.size(), frame.size())} + 4096;
    bytes.resize(static_cast<std::size_t>(std::min(next - 1, size) + 1));
    out = {bytes.data(), bytes.size(), out.pos};
    status = ZSTD_decompressStream(context.get(), &out, &in);
  }
  if (status != 0 || out.pos != size || in.pos != in.size) {
    return Error("its compressed data is damaged.");
  }
  bytes.resize(out.pos);
  return bytes;
}

}  // namespace inlay::detail
