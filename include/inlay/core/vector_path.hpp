#pragma once

#include <string_view>

namespace inlay {

/// The instructions that loops are compiled for on this CPU: "avx2", "neon" or "portable". Every
/// path gives the same bits. On x86, INLAY_VECTOR_PATH=portable in the environment turns AVX2 off.
[[nodiscard]] std::string_view vector_path() noexcept;

}  // namespace inlay
