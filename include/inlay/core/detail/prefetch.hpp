#pragma once

namespace inlay::detail {

/// Starts fetching memory that is about to be used. It changes no result.
template <bool ToWrite = true>
inline void prefetch([[maybe_unused]] const void* place) noexcept {
#if defined(__GNUC__)
  __builtin_prefetch(place, ToWrite ? 1 : 0);
#endif
}

}  // namespace inlay::detail
