#pragma once

namespace inlay::detail {

/// Starts fetching memory that is about to be used. It changes no result.
inline void prefetch([[maybe_unused]] const void* place) noexcept {
#if defined(__GNUC__)
  __builtin_prefetch(place, 1);
#endif
}

}  // namespace inlay::detail
