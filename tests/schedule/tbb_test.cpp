#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <inlay/schedule.hpp>
#include <inlay/tbb.hpp>

#include "core/components.hpp"
#include "schedule/float_mode.hpp"

namespace {

TEST(Tbb, RunsSystemsAndTheirParallelLoopsInTheCallersArena) {
  inlay::World world;
  const Entities all = world.spawn_many(10'000, Health{0}, Score{0});
  inlay::TbbExecutor executor;
  inlay::Schedule schedule({.executor = &executor, .min_saving = 0});
  schedule.add("heal", [](inlay::Query<Health> query) {
    query.par_each([](Health& health) { ++health.points; });
  });
  schedule.add("score", [](inlay::Query<Score> query) {
    query.par_each([](Score& score) { score.points += 2; });
  });
  tbb::task_arena(2).execute([&] {
    EXPECT_EQ(executor.threads(), 2U);
    for (int tick = 0; tick < 20; ++tick) schedule.run(world, 1);
  });
  world.each([](Health health, Score score) { ASSERT_EQ(health.points + score.points, 60); });
}

TEST(Tbb, WorkersUseTheCallersFloatingPointMode) {
  inlay::TbbExecutor executor;
  const tbb::global_control two_threads(tbb::global_control::max_allowed_parallelism, 2);
  tbb::task_arena(2).execute([&] { expect_callers_float_mode(executor); });
}

}  // namespace
