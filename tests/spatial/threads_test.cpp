#include <atomic>

#include "spatial/places.hpp"

namespace {

struct Seen {
  std::uint64_t hash = 0;
  void add(Entity entity) { hash = inlay::Random{hash ^ entity.bits()}.bits(); }
};

auto into(Seen& seen) {
  return [&seen]<class... Values>(Entity entity, const Values&...) { seen.add(entity); };
}

/// Hashes what each entity finds, in order, and the order of the commands that they give.
std::uint64_t outcome(std::size_t threads, double reach, double spread) {
  World world;
  world.set_resource(Space<Place>{.reach = reach});
  world.set_resource(GridSpace<Tile>{.size = {90, 90}, .periodic = true});
  inlay::Random random{1};
  for (int i = 0; i < 9000; ++i) {
    const double scale = i % 100 == 0 ? spread : 100;
    const Tile tile{random.below(90), random.below(90)};
    world.spawn(Place{random.unit() * scale, random.unit() * scale}, Seen{}, Mass{}, tile);
  }
  Seen total;
  inlay::Schedule schedule({.threads = threads, .min_saving = 0});
  schedule.add("search",
               [&](Neighbours<Place> others, Query<Place, Seen> all, inlay::Commands& commands) {
                 others.par_each(all, [&](Entity entity, Place& place, Seen& seen) {
                   others.within(place, 1.5, into(seen));
                   if (entity.index() % 16 != 0) return;
                   others.nearest(place, 3, into(seen));
                   place.x += 0.5;
                   commands.run([&total, entity](World&) { total.add(entity); });
                 });
               });
  schedule.add("step", [](Query<Tile> all) { all.par_each([](Tile& tile) { ++tile.x; }); });
  // These two may catch the grid up at the same time.
  schedule.add("look", [](Grid<Tile> grid, Query<const Tile, Seen> all) {
    all.par_each(
        [&](const Tile& tile, Seen& seen) { grid.around(tile, inlay::von_neumann(), into(seen)); });
  });
  schedule.add("count", [](Grid<Tile> grid, Query<const Tile, Mass> all) {
    all.par_each([&](const Tile& tile, Mass& mass) {
      mass.kilograms += static_cast<double>(grid.count(tile));
    });
  });
  for (int tick = 0; tick < 2; ++tick) schedule.run(world, 1);
  world.each([&](const Seen& seen, const Mass& mass) {
    total.add(Entity::from_bits(seen.hash + static_cast<std::uint64_t>(mass.kilograms)));
  });
  return total.hash;
}

TEST(SpatialThreads, ResultsAndTheirOrderAreTheSameOnAnyNumberAndPlatform) {
  for (const std::size_t threads : {1U, 3U}) {
    EXPECT_EQ(outcome(threads, 2, 100), 10389206478497798980U);
    EXPECT_EQ(outcome(threads, 2, 1e6), 14448059944807401598U);
    EXPECT_EQ(outcome(threads, 0, 100), 17300379534686646814U);
  }
}

TEST(SpatialThreads, TheLowestMisplacedEntityIsTheOneNamed) {
  World world;
  const Entities all = world.spawn_many(13'000, Place{});
  for (const std::size_t i : {12'999U, 5000U, 9000U}) world.set(all[i], Place{NAN, 0});
  inlay::Schedule schedule({.threads = 4, .min_saving = 0});
  schedule.add("search", [](Neighbours<Place>) {});
  EXPECT_REFUSED(schedule.run(world, 1), "5000v1");
}

TEST(SpatialThreads, AGridRefusesToReadWhatParEachIsWriting) {
  World world;
  world.spawn(Tile{}, Mass{});
  inlay::Schedule moves;
  moves.add("move", [](Grid<Tile> grid, Query<Tile> all) {
    all.par_each([&](Tile& tile) { tile.x = static_cast<int>(grid.count(tile)); });
  });
  EXPECT_REFUSED(moves.run(world, 1), "Grid<Tile>", "par_each is writing Tile");
  inlay::Schedule feeds;
  feeds.add("feed", [](Grid<Tile, Mass> grid, Query<const Tile, Mass> all) {
    all.par_each([&](const Tile& tile, Mass& own) {
      grid.at(tile, [&](const Tile&, const Mass& other) { own.kilograms += other.kilograms; });
    });
  });
  EXPECT_REFUSED(feeds.run(world, 1), "Grid<Mass>", "par_each is writing Mass");
}

TEST(SpatialThreads, ASearchWaitsForTheSystemsThatWriteWhatItReads) {
  inlay::Schedule schedule;
  schedule.add("resize", [](inlay::Res<Space<Place>>) {});
  schedule.add("feed", [](Query<Mass>) {});
  schedule.add("search", [](Neighbours<Place, Mass>) {});
  schedule.add("move wolves", [](Query<Tile, inlay::Without<Prey>>) {});
  schedule.add("look", [](Grid<Tile, With<Prey>>) {});
  for (const char* reason : {"Space<Place>: written", "Mass: written", "Tile: written"}) {
    EXPECT_THAT(schedule.graph(), testing::HasSubstr(reason));
  }
}

}  // namespace
