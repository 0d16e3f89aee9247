#pragma once

#include <inlay/spatial/detail/coordinates.hpp>

#include <cmath>
#include <cstddef>
#include <span>

namespace inlay::detail {

/// The part of one axis that a search covers: an interval or, where the search crosses the edge of
/// a periodic space, two in ascending order. They include their ends.
template <class T>
struct Intervals {
  struct Interval {
    T low, high;
  };

  [[nodiscard]] const Interval* begin() const noexcept { return parts; }
  [[nodiscard]] const Interval* end() const noexcept { return parts + count; }

  [[nodiscard]] bool overlaps(T low, T high) const noexcept {
    return (low <= parts[0].high && high >= parts[0].low) ||
           (count == 2 && low <= parts[1].high && high >= parts[1].low);
  }

  Interval parts[2];
  std::size_t count;
};

/// A box that holds all that a search can find, in coordinates that lie inside the space.
template <std::size_t D>
using Region = std::array<Intervals<double>, D>;

template <std::size_t D>
struct BoundingBox {
  BoundingBox() = default;
  explicit BoundingBox(const PointIn<D>& point) noexcept : low(point), high(point) {}

  INLAY_INLINE void add(const PointIn<D>& point) noexcept {
    for_each_axis<D>([&](std::size_t i) {
      low[i] = std::min(low[i], point[i]);
      high[i] = std::max(high[i], point[i]);
    });
  }

  PointIn<D> low;
  PointIn<D> high;
};

/// The squared distance from one point, by the shortest way.
template <std::size_t D, bool Periodic>
struct DistanceFrom {
  [[nodiscard]] INLAY_INLINE double to(const PointIn<D>& point) const noexcept {
    return sum_squares(point, point, [&](std::size_t i) { return point[i]; });
  }

  /// Never more than that of any point in the box, even after rounding.
  [[nodiscard]] INLAY_INLINE double to_box(const PointIn<D>& low,
                                           const PointIn<D>& high) const noexcept {
    return sum_squares(
        low, high, [&](std::size_t i) { return std::min(std::max(centre[i], low[i]), high[i]); });
  }

  PointIn<D> centre;
  /// Infinite for an axis that does not wrap.
  PointIn<D> periods;

 private:
  /// `closest(i)` is the box's nearest coordinate, if the way does not cross an edge.
  template <class Closest>
  [[nodiscard]] INLAY_INLINE double sum_squares(const PointIn<D>& low, const PointIn<D>& high,
                                                Closest closest) const noexcept {
    double sum = 0;
    for_each_axis<D>([&](std::size_t i) {
      double gap = centre[i] - closest(i);
      if constexpr (Periodic) {
        const double farthest = std::max(high[i] - centre[i], centre[i] - low[i]);
        gap = std::min(std::abs(gap), periods[i] - farthest);
      }
      sum = i == 0 ? gap * gap : sum + gap * gap;
    });
    return sum;
  }
};

}  // namespace inlay::detail
