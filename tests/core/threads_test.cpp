#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "core/components.hpp"
#include "support/thread.hpp"

namespace {

using inlay::Entity;
using inlay::World;

TEST(ConstWorld, MayBeReadByManyThreadsAtOnce) {
  World world;
  const Entities all = spawn_numbered(world, 10'000);
  world.set_name(all[5], "fifth");
  const World& shared = world;
  const auto read = [&] {
    for (int round = 0; round < 10; ++round) {
      long sum = 0;
      shared.each([&](const Health& health, const Score*) { sum += health.points; });
      for (auto [entity, health] : shared.query<const Health>()) sum -= health.points;
      EXPECT_EQ(sum, 0);
      EXPECT_EQ(shared.find("fifth"), all[5]);
      EXPECT_FALSE(shared.has<Big>(all[0]) || shared.has_resource<Rare>());
      EXPECT_TRUE(shared.kind(all[0]).has<Health>());
    }
  };
  const std::array<support::Thread, 3> readers{support::Thread(read), support::Thread(read),
                                               support::Thread(read)};
}

TEST(ConstWorld, GivesEachThreadTheRightMatchesAsTheyChangeAndAreRestored) {
  World world;
  const Entities all = spawn_numbered(world, 10'000);
  const World& shared = world;
  std::minstd_rand random(1);
  inlay::Snapshot earlier = world.snapshot();
  for (int round = 0; round < 12; ++round) {
    for (int change = 0; change < 200; ++change) {
      const Entity entity = all[random() % all.size()];
      if (!world.remove<Score>(entity)) world.set(entity, Score{world.get<Health>(entity).points});
      if (change % 4 == 0) world.set(entity, Frozen{});
    }
    if (round % 4 == 1) earlier = world.snapshot();
    if (round % 4 == 3) world.restore(earlier);
    Entities scoring;
    Entities frozen;
    for (const Entity entity : all) {
      if (world.has<Score>(entity)) scoring.push_back(entity);
      if (world.has<Frozen>(entity)) frozen.push_back(entity);
    }
    const auto read = [&] {
      for (int pass = 0; pass < 5; ++pass) {
        Entities seen;
        shared.each([&](Entity entity, const Health& health, const Score& score) {
          if (health.points == score.points) seen.push_back(entity);
        });
        EXPECT_EQ(seen, scoring);
        seen.clear();
        for (auto [entity, health] : shared.query<const Health, inlay::With<Frozen>>()) {
          seen.push_back(all[static_cast<std::size_t>(health.points)]);
        }
        EXPECT_EQ(seen, frozen);
      }
    };
    const std::array<support::Thread, 3> readers{support::Thread(read), support::Thread(read),
                                                 support::Thread(read)};
  }
}

TEST(Snapshot, MayBeRestoredAndDroppedOnAnotherThreadWhileItsWorldGoesOn) {
  World world;
  const Entities all = spawn_numbered(world, 1'000);
  std::vector<support::Thread> threads;
  for (int round = 0; round < 20; ++round) {
    world.set(all[0], Health{round});
    world.set(all[0], std::string(40, 'x'));
    threads.emplace_back([snapshot = world.snapshot(), first = all[0], round] {
      World copy;
      copy.restore(snapshot);
      EXPECT_EQ(copy.get<Health>(first).points, round);
    });
  }
}

}  // namespace
