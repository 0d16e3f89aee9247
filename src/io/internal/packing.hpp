// Checksums and compression, so that only this module depends on xxHash and zstd.
#pragma once

#include <inlay/core/result.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace inlay::detail {

/// XXH3. It finds accidents, and is no defence against someone who can recompute it.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0) noexcept;

/// Appends one zstd frame.
void compress(std::string_view bytes, std::string& out);

/// Fails unless the frame holds exactly `size` bytes. Memory is taken only as they arrive.
Result<std::string> decompress(std::string_view frame, std::uint64_t size);

}  // namespace inlay::detail
