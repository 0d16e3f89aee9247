#include <inlay/schedule.hpp>

#include <cmath>
#include <set>

#include "core/internal/changes.hpp"
#include "relation/relations.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::Index;
using inlay::Query;
using inlay::World;

using ByPoints = Index<Health, &Health::points>;

int keys_computed = 0;

std::pair<int, int> tile_of(const Position& place) {
  ++keys_computed;
  return {static_cast<int>(std::floor(place.x)), static_cast<int>(std::floor(place.y))};
}

TEST(Index, ListsAnEntityOnceUnderItsLastKey) {
  World world;
  const Index<Health> index(world);
  const Entity entity = world.spawn(Health{1});
  for (const int points : {2, 2, 3, 2, 2, 4}) {
    world.set(entity, Health{points});
    EXPECT_EQ(list(index.find({points})), Entities{entity});
  }
  EXPECT_FALSE(index.contains({1}) || index.contains({2}) || index.first({3}));
}

TEST(Index, FindsWhatIsOnATileAndCatchesUpOnlyWithValuesThatChanged) {
  World world;
  const Entities all = world.spawn_many(6400, Position{0.5F, 0.5F});
  const Index<Position, tile_of> tiles(world);
  EXPECT_EQ(tiles.count({0, 0}), 6400U);
  keys_computed = 0;
  world.edit<Position>(all[70]) = {3.2F, 4.9F};
  world.disable(all[70]);
  EXPECT_EQ(tiles.first({3, 4}), all[70]);
  EXPECT_EQ((Index<Position, tile_of>(world).count({0, 0})), 6399U);
  EXPECT_EQ(keys_computed, 1);
}

TEST(Index, IsRightInsideTheLoopThatMovesItsEntities) {
  for (const bool range_for : {false, true}) {
    World world;
    const Entities all = spawn_numbered(world, 130);
    EXPECT_REFUSED(world.each([&](Health&) { ByPoints{world}; }), "before the loop");
    const ByPoints index(world);
    // Each steps into the place that the one before it has just left.
    const auto step = [&](Health& health) {
      if (!index.contains(health.points - 1)) --health.points;
    };
    if (range_for) {
      for (auto [entity, health] : world.query<Health>()) step(health);
    } else {
      world.each(step);
    }
    for (int i = 0; i < 130; ++i) ASSERT_EQ(index.first(i - 1), all[static_cast<std::size_t>(i)]);
  }
}

TEST(Index, IsRightAtAnOccasionalLookupInALoopOfASystemOrNot) {
  World world;
  const Entities all = spawn_numbered(world, 300);
  for (const Entity entity : all) {
    if (entity.index() % 3 != 0) world.set(entity, Position{});
  }
  const ByPoints by_points(world);
  // Each pass raises every key by 1000. Those up to the current entity have their new key.
  const auto raise = [&](Entity entity, Health& health, const ByPoints& index) {
    health.points += 1000;
    if (entity.index() % 25 != 7) return;
    for (int back = 0; back < 4; back += 3) {
      EXPECT_EQ(index.first(health.points - back),
                all[entity.index() - static_cast<unsigned>(back)]);
    }
    EXPECT_FALSE(index.contains(health.points + 3));
  };
  const auto both_ways = [&](auto query, const ByPoints& index) {
    query.each(
        [&](Entity entity, Health& health, const Position&) { raise(entity, health, index); });
    for (auto [entity, health, place] : query) raise(entity, health, index);
  };
  both_ways(world.query<Health, const Position>(), by_points);
  inlay::Schedule schedule;
  schedule.add("raise", [&](Query<Health, const Position> query, const ByPoints& index) {
    both_ways(query, index);
  });
  schedule.run(world, 1);
  EXPECT_EQ(by_points.first(4299), all[299]);
}

TEST(Index, KeepsACrowdedKeyInOrderAndReadsOnlyWhatChanged) {
  World world;
  const Entities all = world.spawn_many(3000, Position{});
  const Index<Position, tile_of> tiles(world);
  EXPECT_EQ(list(tiles.find({0, 0})), all);
  Entities shuffled = all;
  inlay::Random{1}.shuffle(shuffled);
  std::set<Entity> moved;
  keys_computed = 0;
  for (const Entity entity : shuffled) {
    world.edit<Position>(entity).x = 1;
    moved.insert(entity);
    ASSERT_EQ(tiles.count({0, 0}), all.size() - moved.size());
    ASSERT_EQ(tiles.first({1, 0}), *moved.begin());
    if (moved.size() % 500 != 0) continue;
    ASSERT_EQ(list(tiles.find({1, 0})), Entities(moved.begin(), moved.end()));
  }
  EXPECT_EQ(keys_computed, 3000);
}

TEST(Index, SeesAWriteThroughAViaThatFollowsALookup) {
  World world;
  const Entities all = spawn_numbered(world, 4);
  for (const Entity shooter : {all[0], all[1]}) inlay::link<Targets>(world, shooter, all[3]);
  const ByPoints index(world);
  world.query<inlay::Via<Targets, Health>>().each([&](Health& health) {
    EXPECT_EQ(index.first(health.points), all[3]);
    ++health.points;
  });
  EXPECT_EQ(index.first(5), all[3]);
}

TEST(Index, FollowsAliasedValuesAdoptedWorldsAndStringKeys) {
  World world;
  Body& body = world.emplace<Body>(world.spawn(), 1);
  const Index<Body, &Body::points> bodies(world);
  const Index<std::string> words(world);
  EXPECT_TRUE(bodies.contains(1));
  body.points = 2;
  EXPECT_TRUE(bodies.contains(2) && !words.contains("word"));

  World loaded;
  const Entity word = loaded.spawn(std::string("word"));
  inlay::detail::adopt(world, std::make_unique<World>(std::move(loaded)));
  EXPECT_EQ(words.first("word"), word);
  EXPECT_FALSE(bodies.contains(2));
  world = World();
  EXPECT_REFUSED(words.count("word"), "destroyed");
}

TEST(Index, LeavesOutAKeyThatEqualsNothing) {
  World world;
  const Entity entity = world.spawn(Position{NAN, 0});
  const Index<Position, &Position::x> index(world);
  EXPECT_FALSE(index.contains(NAN));
  world.edit<Position>(entity).x = 1;
  EXPECT_EQ(index.first(1), entity);
}

TEST(UniqueIndex, AllowsASwapButNamesEntitiesThatShareAKey) {
  World world;
  const Entities all = spawn_numbered(world, 2);
  const inlay::UniqueIndex<Health, &Health::points> index(world);
  world.set(all[0], Health{1});
  EXPECT_REFUSED(index.find(1), "0v1", "1v1", "same key");
  world.set(all[1], Health{0});
  EXPECT_EQ(index.find(0), all[1]);
  EXPECT_FALSE(index.find(7));
}

TEST(Index, AsAParameterWaitsForWritersAndMayBeReadByManyThreads) {
  World world;
  const Entities all = spawn_numbered(world, 2000);
  inlay::Schedule schedule({.threads = 3, .min_saving = 0});
  schedule.add("age", [](Query<Health> query, const ByPoints& index) {
    query.par_each([](Health& health) { ++health.points; });
    EXPECT_REFUSED(query.par_each([&](Health&) { static_cast<void>(index.count(0)); }), "par_each");
  });
  for (const char* name : {"first", "second"}) {
    schedule.add(name, [](Query<const Health> query, Index<Health, &Health::points> index) {
      query.par_each(
          [&](Entity entity, Health health) { ASSERT_EQ(index.first(health.points), entity); });
    });
  }
  for (int tick = 0; tick < 3; ++tick) schedule.run(world, 1);

  const ByPoints captured(world);
  schedule.add("sly", [&] { static_cast<void>(captured.count(0)); });
  EXPECT_REFUSED(schedule.run(world, 1), "Take the index as a parameter");

  inlay::Schedule drawing;
  drawing.add("draw", [&](const ByPoints& index) { EXPECT_EQ(index.first(4), all[0]); });
  drawing.run(std::as_const(world));
  const World fresh;
  EXPECT_REFUSED(drawing.run(fresh), "const World");
}

}  // namespace
