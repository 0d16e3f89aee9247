#include <gtest/gtest.h>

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
