// The searches' common work: build a structure over points in 3D, and search once around each
// point. The points come in random order, and every side takes them in that order.
#pragma once

#include <inlay/schedule/random.hpp>

#include <array>
#include <cmath>
#include <vector>

#include "harness/catalog.hpp"

namespace bench {

using Point3 = std::array<double, 3>;

/// Among even points, it holds about 14.
inline constexpr double search_radius = 1.5;
inline constexpr std::size_t nearest_count = 8;

enum class Spread { even, clustered };

/// Even points have a unit of volume each. Clustered ones are in 100 Gaussian clusters, whose
/// densities differ up to 64 times, in a cube of a million times that volume.
inline std::vector<Point3> make_points(std::size_t count, Spread spread) {
  inlay::Random random{7};
  const double side = std::cbrt(static_cast<double>(count));
  const auto anywhere = [&](double most) {
    return Point3{most * random.unit(), most * random.unit(), most * random.unit()};
  };
  std::vector<std::pair<Point3, double>> clusters(100);
  for (auto& [centre, deviation] : clusters) {
    centre = anywhere(100 * side);
    deviation = side * random.between(0.03, 0.12);
  }
  std::vector<Point3> points(count);
  for (Point3& point : points) {
    const auto& [centre, deviation] = random.pick(clusters);
    point = spread == Spread::even
                ? anywhere(side)
                : Point3{random.normal(centre[0], deviation), random.normal(centre[1], deviation),
                         random.normal(centre[2], deviation)};
  }
  return points;
}

/// `search_all()` builds, searches, and returns the sum of the numbers of the points found.
template <class SearchAll>
void time_searches(Trial& trial, SearchAll search_all) {
  for (std::size_t sample = 0; sample < trial.long_samples(); ++sample) {
    trial.time([&] { trial.check(std::uint64_t{search_all()}); });
    trial.end_sample(trial.entities());
  }
}

}  // namespace bench
