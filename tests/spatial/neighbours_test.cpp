#include <cmath>
#include <optional>

#include "spatial/places.hpp"

namespace {

struct Transform {
  float rotation = 0;
  std::array<float, 3> translation{};
};
struct OnGround {
  float x = 0, y = 0, z = 0;
};
struct InTiles {
  int pixel_x = 0, pixel_y = 0, layer = 0;
};
struct Wrapped {
  Place value;
};
struct RowAndColumn {
  std::int16_t row = 0, column = 0;
};

}  // namespace

template <>
struct inlay::Traits<Transform> {
  static auto& coordinates(auto& transform) { return transform.translation; }
};
template <>
struct inlay::Traits<OnGround> {
  static auto coordinates(auto& place) { return std::tie(place.x, place.z); }
};
template <>
struct inlay::Traits<InTiles> {
  static Place coordinates(const InTiles& place) {
    return {place.pixel_x / 16.0, place.pixel_y / 16.0};
  }
};

namespace {

/// The two are 5 apart.
template <class Position>
void expect_five_apart(const Position& one, const Position& other) {
  World world;
  const Entities both{world.spawn(one), world.spawn(other)};
  const Neighbours<Position> search(world);
  EXPECT_EQ(within(search, one, 5), both);
  EXPECT_THAT(within(search, one, 4.99), ElementsAre(both[0]));
  EXPECT_EQ(Grid<Position>(world).first(other), both[1]);
}

TEST(Neighbours, FindsTheCoordinatesOfEachFormOfPosition) {
  expect_five_apart(Tile{1, 1}, Tile{4, 5});
  expect_five_apart(Wrapped{{0, 0}}, Wrapped{{3, 4}});
  expect_five_apart(RowAndColumn{0, 0}, RowAndColumn{3, 4});
  expect_five_apart(Transform{1, {0, 0, 0}}, Transform{2, {0, 3, 4}});
  expect_five_apart(OnGround{0, 100, 0}, OnGround{3, -100, 4});
  expect_five_apart(InTiles{0, 0, 7}, InTiles{48, 64, 0});
}

TEST(Neighbours, HandsOutCopiesOfRequiredOptionalAndLinkedComponents) {
  World world;
  const Entity parent = world.spawn(Mass{70});
  inlay::set_parent(world, world.spawn(Place{1, 0}, Mass{2}, Prey{}), parent);
  inlay::set_parent(world, world.spawn(Place{2, 0}, Mass{3}), parent);
  world.spawn(Place{3, 0}, Mass{4});
  const Neighbours<Place, Mass, Prey*, inlay::Via<inlay::ChildOf, const Mass>> search(world);
  world = World();
  std::vector<double> seen;
  search.within(
      {}, 9, [&](const Place& place, const Mass& mass, const Prey* prey, const Mass& parents) {
        seen.insert(seen.end(),
                    {place.x, mass.kilograms, prey != nullptr ? 1.0 : 0.0, parents.kilograms});
      });
  EXPECT_THAT(seen, ElementsAre(1, 2, 1, 70, 2, 3, 0, 70));
}

TEST(Neighbours, ShowsTheWorldAsItWasWhenTheSystemStarted) {
  World world;
  world.set_resource(Space<Place>{.reach = 1});
  for (const double x : {0, 1, 2}) world.spawn(Place{x, 0});
  inlay::Schedule schedule;
  schedule.add("follow", [](Neighbours<Place> others, Query<Place> all) {
    others.par_each(all, [&](Place& own) {
      others.within(own, 1, [&](const Place& other) { own.y += other.x + other.y; });
    });
  });
  schedule.run(world, 1);
  std::vector<double> heights;
  world.each([&](const Place& place) { heights.push_back(place.y); });
  EXPECT_THAT(heights, ElementsAre(1, 3, 3));
}

TEST(Neighbours, ACopyThatIsKeptOutlastsTheSystemsNextRun) {
  World world;
  world.spawn(Place{});
  std::vector<Neighbours<Place>> kept;
  inlay::Schedule schedule;
  schedule.add("keep", [&](Neighbours<Place> search, inlay::Commands& commands) {
    kept.push_back(search);
    commands.spawn(Place{});
  });
  for (int tick = 0; tick < 2; ++tick) schedule.run(world, 1);
  EXPECT_EQ(within(kept[0], Place{}, 0).size(), 1U);
  EXPECT_EQ(within(kept[1], Place{}, 0).size(), 2U);
}

TEST(Neighbours, ParEachVisitsEveryMatchOnceWithThoseThatItHoldsFirstInCellOrder) {
  World world;
  world.set_resource(Space<Place>{.reach = 1});
  const Entity placeless = world.spawn(Mass{});
  const Entity right = world.spawn(Mass{}, Place{5, 0});
  world.spawn(Place{3, 0});
  const Entity left = world.spawn(Mass{}, Place{1, 0});
  const Entity doomed = world.spawn(Mass{}, Place{9, 0});
  const inlay::Snapshot before = world.snapshot();
  const inlay::Index<Mass, &Mass::kilograms> by_mass(world);
  Entities visited;
  Neighbours<Place>(world).par_each(world.query<Mass>(), [&](Entity entity, Mass& mass) {
    EXPECT_EQ(by_mass.count(1), visited.size());
    visited.push_back(entity);
    mass.kilograms = 1;
    world.destroy(doomed);
  });
  EXPECT_THAT(visited, ElementsAre(left, right, placeless));
  world.restore(before);
  EXPECT_EQ(by_mass.count(0), 4U);
}

TEST(Neighbours, PairsTakesJustTheHandles) {
  World world;
  const Entities all{world.spawn(Place{}, Mass{}), world.spawn(Place{1, 0}, Mass{}),
                     world.spawn(Place{3, 0}, Mass{})};
  Entities found;
  Neighbours<Place, Mass>(world).pairs(
      2, [&](Entity one, Entity other) { found.insert(found.end(), {one, other}); });
  EXPECT_THAT(found, ElementsAre(all[0], all[1], all[1], all[2]));
}

TEST(Neighbours, NeedsNoMemoryOrTimeForTheExtentOfASpace) {
  World world;
  world.set_resource(Space<Place>{.reach = 1e-6});
  Entities all;
  for (const double x : {-1e150, -1e9, -1.0, 1.0, 1e30, 1e150})
    all.push_back(world.spawn(Place{x, x}));
  const Neighbours<Place> search(world);
  EXPECT_THAT(within(search, Place{1e30, 1e30}, 0), ElementsAre(all[4]));
  EXPECT_THAT(within(search, Place{}, 2e9), ElementsAre(all[1], all[2], all[3]));
  EXPECT_EQ(within(search, Place{}, HUGE_VAL), all);
  Entities boxed;
  search.in_box({-HUGE_VAL, 0}, {HUGE_VAL, HUGE_VAL}, into(boxed));
  EXPECT_THAT(boxed, ElementsAre(all[3], all[4], all[5]));
}

TEST(Neighbours, RefusesAPositionThatIsNoNumberOrOutOfBounds) {
  World world;
  const Entity lost = world.build("lost").with(Place{NAN, 2}).spawn();
  EXPECT_REFUSED(Neighbours<Place>(world), "Neighbours<Place>", "\"lost\" is at (nan, 2)");
  world.set(lost, Place{0, 1e151});
  EXPECT_REFUSED(Neighbours<Place>(world), "\"lost\"", "from -1e150 to 1e150");
  world.set_resource(Space<Place>{.size = {10, 10}, .origin = {-5, -5}});
  world.set(lost, Place{5, 5.5});
  EXPECT_REFUSED(Neighbours<Place>(world), "\"lost\" is at (5, 5.5), but y runs from -5 to 5");
  world.set(lost, world.resource<Space<Place>>().confine({5, 5.5}));
  EXPECT_THAT(within(Neighbours<Place>(world), Place{5, 5}, 0), ElementsAre(lost));
}

TEST(Neighbours, RefusesASearchOrASpaceThatMeansNothing) {
  World world;
  const Neighbours<Place> search(world);
  Entities found;
  EXPECT_REFUSED(within(search, Place{}, -1), "within<Place>", "the radius is -1");
  EXPECT_REFUSED(search.nearest({NAN, 0}, 1, into(found)), "nearest<Place>", "(nan, 0)");
  EXPECT_REFUSED(search.in_box({0, 2}, {1, 1}, into(found)), "in_box<Place>", "(0, 2)");
  world.set_resource(Space<Place>{.reach = -1});
  EXPECT_REFUSED(Neighbours<Place>(world), "Space<Place>", "the reach is -1");
  world.set_resource(Space<Place>{.size = {1, -1}});
  EXPECT_REFUSED(Neighbours<Place>(world), "Space<Place>", "y would run from 0 to -1");
  world.set_resource(Space<Place>{.periodic = true});
  EXPECT_REFUSED(Neighbours<Place>(world), "Space<Place>", "periodic, but has no size");
  world.set_resource(Space<InTiles>{.size = {1, 1}, .periodic = true});
  EXPECT_REFUSED(Neighbours<InTiles>(world), "must return references");
}

TEST(Neighbours, ABoxOnePeriodWideHoldsEverythingWhereverItStarts) {
  World world;
  world.set_resource(Space<Place>{.size = {100, 100}, .periodic = true, .origin = {-50, -50}});
  world.spawn(Place{});
  const Neighbours<Place> search(world);
  for (int tenths = -2000; tenths < 2000; ++tenths) {
    const double x = tenths / 10.0;
    Entities found;
    search.in_box({x, -10}, {x + 100, 10}, into(found));
    ASSERT_EQ(found.size(), 1U) << x;
  }
}

TEST(Neighbours, ACellIsInTheOrderOfIdsWithThoseThatHaveNoneFirst) {
  for (const double reach : {0.0, 10.0}) {
    for (const std::uint64_t count : {5U, 40U}) {
      World world;
      world.set_resource(Space<Place>{.reach = reach});
      Entities expected{world.spawn(Place{1, 1}), world.spawn(Place{2, 1})};
      for (std::uint64_t n = 0; n < count; ++n) {
        const Entity entity = world.spawn(Place{3, 4}, inlay::GlobalId{(count - n) / 3, count - n});
        expected.insert(expected.begin() + 2, entity);
      }
      expected.push_back(world.spawn(Place{11, 1}, inlay::GlobalId{reach != 0 ? 0U : 99U, 1}));
      EXPECT_EQ(within(Neighbours<Place>(world), Place{}, 20), expected) << reach << ' ' << count;
    }
  }
}

TEST(Neighbours, ItsLoopSkipsTheFewThatDoNotMatch) {
  World world;
  world.set_resource(Space<Place>{.reach = 1});
  Entities expected;
  for (int i = 0; i < 100; ++i) {
    const Entity entity = world.spawn(Place{100.0 - i, 0});
    i >= 40 && i < 50 ? world.set(entity, Prey{}) : void(expected.insert(expected.begin(), entity));
  }
  Entities visited;
  Neighbours<Place>(world).par_each(world.query<const Place, inlay::Without<Prey>>(),
                                    into(visited));
  EXPECT_EQ(visited, expected);
}

}  // namespace
