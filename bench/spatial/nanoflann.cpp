// nanoflann at its best: a fixed number of dimensions, and results that are neither stored nor
// sorted.

#include <nanoflann.hpp>

#include "spatial/points.hpp"

namespace bench {
namespace {

struct Cloud {
  std::vector<Point3> points;

  [[nodiscard]] std::size_t kdtree_get_point_count() const { return points.size(); }
  [[nodiscard]] double kdtree_get_pt(std::size_t i, std::size_t axis) const {
    return points[i][axis];
  }
  template <class Box>
  bool kdtree_get_bbox(Box&) const {
    return false;
  }
};

using Tree =
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3>;

// NOLINTBEGIN(readability-identifier-naming): nanoflann calls these by name
struct SumWithinRadius {
  using DistanceType = double;

  std::uint64_t sum = 0;

  static double worstDist() { return search_radius * search_radius; }
  static bool full() { return true; }
  static void sort() {}
  bool addPoint(double, std::uint32_t point) { return sum += point, true; }
};
// NOLINTEND(readability-identifier-naming)

template <bool Nearest, Spread Points>
void search_in_nanoflann(Trial& trial) {
  const Cloud cloud{make_points(trial.entities(), Points)};
  time_searches(trial, [&] {
    const Tree tree(3, cloud);
    SumWithinRadius found;
    for (const Point3& point : cloud.points) {
      if constexpr (Nearest) {
        std::uint32_t numbers[nearest_count];
        double distances[nearest_count];
        const std::size_t count = tree.knnSearch(point.data(), nearest_count, numbers, distances);
        for (std::size_t i = 0; i < count; ++i) found.sum += numbers[i];
      } else {
        tree.findNeighbors(found, point.data(), {});
      }
    }
    return found.sum;
  });
}

const Registration spatial_nanoflann([](Catalog& catalog) {
  catalog.entries.insert(
      catalog.entries.end(),
      {{"radius-even", "nanoflann", search_in_nanoflann<false, Spread::even>},
       {"nearest-even", "nanoflann", search_in_nanoflann<true, Spread::even>},
       {"radius-clustered", "nanoflann", search_in_nanoflann<false, Spread::clustered>},
       {"nearest-clustered", "nanoflann", search_in_nanoflann<true, Spread::clustered>}});
});

}  // namespace
}  // namespace bench
