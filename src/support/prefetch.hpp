#pragma once

#include <inlay/core/detail/config.hpp>

namespace inlay::detail {

/// Starts fetching memory that is about to be used. It changes no result.
inline void prefetch([[maybe_unused]] const void* place) noexcept {
#if INLAY_GNU_EXTENSIONS
  __builtin_prefetch(place, 1);
#endif
}

}  // namespace inlay::detail
