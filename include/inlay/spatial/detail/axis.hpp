#pragma once

#include <inlay/spatial/detail/coordinates.hpp>

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace inlay::detail {

/// No coordinate may be larger, so that no squared distance overflows.
inline constexpr double largest_coordinate = 1e150;

/// One axis of a Space.
struct Axis {
  /// The bounds are rounded as the coordinates are, so that a position can lie exactly on one.
  template <class Number>
  INLAY_INLINE static Axis of(double origin, double size, bool periodic) noexcept {
    if (size == 0) return {};
    const auto rounded = [](double bound) {
      return std::is_integral_v<Number>      ? std::floor(bound)
             : std::is_same_v<Number, float> ? round_to_float(bound)
                                             : bound;
    };
    return {rounded(origin), rounded(origin + size), periodic};
  }

  [[nodiscard]] double length() const noexcept { return high - low; }

  /// On a periodic axis, `high` is the same place as `low`, and does not count.
  [[nodiscard]] INLAY_INLINE bool contains(double x) const noexcept {
    return x >= low && (x < high || (x == high && !periodic));
  }

  /// Wraps or clamps. NaN stays NaN.
  [[nodiscard]] INLAY_INLINE double confine(double x) const noexcept {
    if (INLAY_LIKELY(contains(x))) return x;
    if (!periodic) return x < low ? low : x > high ? high : x;
    const double rest = std::fmod(x - low, length());
    const double wrapped = low + (rest < 0 ? rest + length() : rest);
    return wrapped >= high ? low : wrapped;
  }

  double low = -largest_coordinate;
  double high = largest_coordinate;
  bool periodic = false;
};

}  // namespace inlay::detail
