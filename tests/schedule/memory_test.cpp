#include <gtest/gtest.h>

#include <inlay/schedule.hpp>

#include <functional>

#include "core/components.hpp"
#include "support/allocations.hpp"

namespace {

using inlay::Entity;
using inlay::Query;

TEST(SteadyTick, AllocatesNothingEvenWithParallelLoopsEventsAndChanges) {
  inlay::World world;
  spawn_numbered(world, 5000);
  world.set_resource(Score{});
  inlay::Schedule schedule;
  schedule.add("hurt", [](Query<Health> query, inlay::EventWriter<Entity> dying) {
    query.par_each([&](Entity entity, Health& health) {
      if (++health.points % 10 == 0) dying.send(entity);
    });
  });
  schedule.add("replace", [](inlay::EventReader<Entity> dying, inlay::Commands& commands) {
    for (const Entity entity : dying) {
      commands.destroy(entity);
      commands.spawn(Health{0});
    }
  });
  schedule.add("count", [](Query<inlay::Added<Health>> query, inlay::Res<Score> score) {
    score->points = query.par_reduce(0, [](int count) { return count + 1; }, std::plus());
  });
  const auto play = [&] {
    for (int tick = 0; tick < 20; ++tick) schedule.run(world, 1);
  };
  play();
  EXPECT_EQ(support::allocations_in(play), 0U);
  EXPECT_EQ(world.resource<Score>().points, 500);
}

}  // namespace
