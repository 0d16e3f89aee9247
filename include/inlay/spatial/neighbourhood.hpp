#pragma once

#include <cstdint>

namespace inlay {

/// The cells of a grid that are from `min_radius` to `radius` steps away from a centre.
struct Neighbourhood {
  std::int32_t radius = 1;
  std::int32_t min_radius = 1;
  /// Whether a diagonal step counts as one.
  bool has_diagonals = true;
};

/// A square, or a cube: the 8 cells around, or 26 in 3D. `moore(2, 0)` includes the centre, and
/// `moore(3, 3)` is only the ring that is three steps out.
[[nodiscard]] constexpr Neighbourhood moore(std::int32_t radius = 1,
                                            std::int32_t min_radius = 1) noexcept {
  return {radius, min_radius, true};
}

/// A diamond: the 4 cells that share a side, or 6 in 3D.
[[nodiscard]] constexpr Neighbourhood von_neumann(std::int32_t radius = 1,
                                                  std::int32_t min_radius = 1) noexcept {
  return {radius, min_radius, false};
}

}  // namespace inlay
