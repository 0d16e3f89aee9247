#include <gtest/gtest.h>

#include "core/components.hpp"
#include "support/allocations.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;
using support::allocations_in;

TEST(Reserve, PaysForEverySpawnOfSeveralKinds) {
  World world;
  spawn_numbered(world, 100);
  world.reserve<Position, Velocity, Frozen>(20'000);
  world.reserve<Position, Big>(3'000);
  world.reserve<Health>(1'000);
  const auto spawn_all = [&] {
    for (int i = 0; i < 20'000; ++i) {
      world.spawn(Position{}, Velocity{}, Frozen{});
      if (i < 3'000) world.spawn(Position{}, Big{});
      if (i < 1'000) world.spawn(Health{});
    }
  };
  EXPECT_EQ(allocations_in(spawn_all), 0U);
  EXPECT_GT(allocations_in(spawn_all), 0U);
}

TEST(Handles, AllocateNothingOnceTheQueryHasRun) {
  World world;
  spawn_numbered(world, 10'000);
  std::size_t count = 0;
  const auto visit = [&] {
    for (const Entity entity : world.query<Health>().handles())
      count += world.alive(entity) ? 1U : 0U;
  };
  visit();
  EXPECT_EQ(allocations_in(visit), 0U);
  EXPECT_EQ(count, 20'000U);
}

TEST(SteadyFrame, AllocatesNothingEvenWithCommandsObserversAndRollback) {
  World world({.checks = false});
  Entities all = world.spawn_many(10'000, Position{}, Velocity{1, 1});
  world.set_resource(Score{});
  world.on_remove<Rare>([](World& same, Entity) { ++same.edit_resource<Score>().points; });
  inlay::Commands commands(world);
  std::array<inlay::Snapshot, 4> ring;
  std::size_t tick = 0;
  const auto play = [&] {
    for (const std::size_t end = tick + 100; tick < end; ++tick) {
      for (std::size_t i = tick % 50; i < all.size(); i += 50) {
        world.destroy(all[i]);
        all[i] = world.spawn(Position{}, Velocity{1, 1});
        commands.set(all[i], Rare{1});
      }
      commands.apply();
      world.each([](Position& place, const Velocity& speed) { place.x += speed.x; });
      ring[tick % ring.size()] = world.snapshot();
      for (auto [entity, place] : world.query<Position>()) place.y += 1;
      world.restore(ring[tick % ring.size()]);
    }
  };
  play();
  EXPECT_EQ(allocations_in(play), 0U);
  EXPECT_EQ(world.resource<Score>().points, 150 * 200);
}

TEST(SteadyFrame, AllocatesNothingWhileScatteredValuesComeAndGo) {
  World world;
  const Entities all = world.spawn_many(50'000, Position{}, Velocity{1, 1});
  const auto holder = [&](std::size_t turn) { return all[turn * 7919 % all.size()]; };
  for (std::size_t turn = 0; turn < 1000; ++turn) {
    world.set(holder(turn), Score{1});
    world.set(holder(turn + 20'000), Frozen{});
  }
  std::size_t turn = 0;
  long sum = 0;
  const auto play = [&] {
    for (int tick = 0; tick < 300; ++tick) {
      // Some ticks are busy, and others so quiet that pages keep their rows.
      for (int change = 0; change < (tick % 10 < 5 ? 50 : 0); ++change, ++turn) {
        world.remove<Score>(holder(turn));
        world.set(holder(turn + 1000), Score{1});
      }
      world.each([&](Position&, const Score& score) { sum += score.points; });
      for (auto [entity, place] : world.query<Position, inlay::With<Frozen>>())
        sum += entity ? 1 : 0;
    }
  };
  play();
  EXPECT_EQ(allocations_in(play), 0U);
  EXPECT_EQ(sum, 600 * 2000);
}

TEST(Builder, AllocatesNothingForSmallValues) {
  World world;
  const auto spawn_and_destroy = [&] {
    world.destroy(world.build().with(Position{}).with<Health>(1).with<Frozen>().spawn());
    world.destroy(world.build("short").with(Position{}).with(MoveOnly{}).spawn());
  };
  spawn_and_destroy();
  EXPECT_EQ(allocations_in(spawn_and_destroy), 0U);
}

TEST(ShrinkToFit, FreesWhatHasGoneAndChangesNoHandleOrReference) {
  World world;
  World twin;
  const auto fill_and_clear = [](World& same) {
    const Entity kept = same.spawn(Position{1, 2}, Big{3});
    for (const Entity entity : same.spawn_many(30'000, Position{}, Rare{})) {
      if (entity.index() == 100) static_cast<void>(same.snapshot());
      same.destroy(entity);
    }
    return kept;
  };
  fill_and_clear(twin);
  const std::size_t at_first = support::live_allocations();
  const Entity kept = fill_and_clear(world);
  const Position* const place = &world.get<Position>(kept);
  const inlay::Snapshot small = world.snapshot();
  const std::size_t before = support::live_allocations() - at_first;
  world.shrink_to_fit();
  EXPECT_LT(support::live_allocations() - at_first, before / 2);

  EXPECT_EQ(&world.get<Position>(kept), place);
  EXPECT_EQ(world.spawn_many(9000, Position{}, Rare{}), twin.spawn_many(9000, Position{}, Rare{}));
  world.restore(small);
  EXPECT_EQ(world.query<Position>().single(), kept);
  EXPECT_EQ(world.get<Big>(kept).points, 3);
  EXPECT_REFUSED(world.each([&](Big&) { world.shrink_to_fit(); }), "shrink_to_fit", "loop");
}

}  // namespace
