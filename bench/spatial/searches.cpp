#include <inlay/spatial.hpp>

#include "spatial/points.hpp"

namespace bench {
namespace {

enum class Search { radius, nearest };

template <Search How, Spread Points, bool HasReach>
void search_in_inlay(Trial& trial) {
  const std::vector<Point3> points = make_points(trial.entities(), Points);
  inlay::World world;
  if (HasReach) world.set_resource(inlay::Space<Point3>{.reach = search_radius});
  for (const Point3& point : points) world.spawn(point);
  time_searches(trial, [&] {
    const inlay::Neighbours<Point3> all(world);
    std::uint64_t sum = 0;
    const auto add = [&](inlay::Entity found, const Point3&) { sum += found.index(); };
    for (const Point3& point : points) {
      How == Search::nearest ? all.nearest(point, nearest_count, add)
                             : all.within(point, search_radius, add);
    }
    return sum;
  });
}

template <Spread Points>
void add_searches(Catalog& catalog, const std::string& spread) {
  const std::string radius = "radius-" + spread;
  const std::string nearest = "nearest-" + spread;
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{radius, "building, and a search within a radius of each of the " + spread + " points",
        "ns per point", "inlay", 1'000'000},
       {nearest, "building, and finding the 8 nearest to each of the " + spread + " points",
        "ns per point", "inlay", 1'000'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{radius, "inlay", search_in_inlay<Search::radius, Points, true>},
                          {radius, "no-reach", search_in_inlay<Search::radius, Points, false>},
                          {nearest, "inlay", search_in_inlay<Search::nearest, Points, true>},
                          {nearest, "no-reach", search_in_inlay<Search::nearest, Points, false>}});
  catalog.targets.insert(catalog.targets.end(), {{radius, Goal::faster, 1, {"nanoflann"}},
                                                 {nearest, Goal::faster, 1, {"nanoflann"}}});
}

const Registration spatial_searches([](Catalog& catalog) {
  add_searches<Spread::even>(catalog, "even");
  add_searches<Spread::clustered>(catalog, "clustered");
});

}  // namespace
}  // namespace bench
