#include <inlay/schedule.hpp>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <set>
#include <thread>

#include "core/components.hpp"
#include "schedule/float_mode.hpp"
#include "support/expect_error.hpp"
#include "support/latch.hpp"
#include "support/thread.hpp"

namespace {

using inlay::Commands;
using inlay::Entity;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Query;
using inlay::Schedule;
using inlay::With;
using inlay::Without;
using inlay::World;

Schedule eager(std::size_t threads) { return Schedule({.threads = threads, .min_saving = 0}); }

TEST(SideBySide, SystemsWriteOneTypeOnDisjointEntitiesOfTheSameBlocks) {
  World world;
  const Entities all = spawn_numbered(world, 1000);
  for (std::size_t i = 0; i < all.size(); i += 2) world.set(all[i], Player{});
  std::optional<support::Latch> both_started;
  const auto add = [&](auto query, int amount) {
    both_started->arrive_and_wait();
    query.each([&](Health& health) { health.points += amount; });
  };
  std::size_t changed = 0;
  Schedule schedule = eager(2);
  schedule.add("players", [&](Query<Health, With<Player>> query) { add(query, 1000); });
  schedule.add("others", [&](Query<Health, Without<Player>> query) { add(query, 2000); });
  schedule.add("watch", [&](Query<inlay::Changed<Health>> query) { changed += query.count(); });
  for (int tick = 0; tick < 10; ++tick) {
    both_started.emplace(2);
    schedule.run(world, 1);
  }
  EXPECT_EQ(changed, 10'000U);
  EXPECT_EQ(world.get<Health>(all[998]).points, 10'998);
  EXPECT_EQ(world.get<Health>(all[999]).points, 20'999);
}

TEST(SideBySide, WorkersUseTheCallersFloatingPointMode) {
  inlay::ThreadPool pool(2);
  expect_callers_float_mode(pool);
}

TEST(SideBySide, AreThoseSystemsThatNeitherConflictNorAreOrdered) {
  struct Counter final : inlay::Executor {
    [[nodiscard]] std::size_t threads() const override { return 8; }
    void run(std::size_t count, Task task) override {
      waves.push_back(count);
      for (std::size_t i = 0; i < count; ++i) task(i);
    }
    std::vector<std::size_t> waves;
  } counter;
  Schedule schedule({.executor = &counter, .min_saving = 0});
  schedule.add("players", [](Query<Health, With<Player>>) {});
  schedule.add("others", [](Query<Health, Without<Player>>) {});
  schedule.add("look", [](Query<const Health>) {});
  schedule.add("score", [](Query<Score>) {});
  schedule.add("ordered", [] {}).after("score");
  schedule.add("all", [](const World&) {});
  schedule.add("all again", [](const World&) {});
  schedule.add("move", [](Query<Position>) {});
  schedule.add("steer", [](Query<Velocity>) {});
  World world;
  schedule.run(world, 1);
  EXPECT_EQ(counter.waves, (std::vector<std::size_t>{3, 4, 2}));
}

TEST(SideBySide, TheEarliestSystemsExceptionReachesTheCaller) {
  World world;
  support::Latch both_started(2);
  Schedule schedule = eager(2);
  schedule.add("first", [&](Commands& commands) {
    commands.spawn();
    both_started.arrive_and_wait();
    throw Explosion();
  });
  schedule.add("second", [&] {
    both_started.arrive_and_wait();
    throw std::logic_error("later");
  });
  EXPECT_THROW(schedule.run(world, 1), Explosion);
  schedule.system("first").pause();
  schedule.system("second").pause();
  schedule.run(world, 1);
  EXPECT_EQ(world.size(), 0U);
}

/// Runs tasks backwards on the calling thread, as a job system may.
struct Backwards final : inlay::Executor {
  [[nodiscard]] std::size_t threads() const override { return 3; }

  void run(std::size_t count, Task task) override {
    ++calls;
    while (count-- > 0) task(count);
  }

  int calls = 0;
};

TEST(TinyWork, IsNotHandedToTheExecutor) {
  World world;
  spawn_numbered(world, 100);
  Backwards executor;
  // The threshold is far above any turn, so the test does not depend on the machine's speed.
  Schedule schedule({.executor = &executor, .min_saving = 10});
  for (int i = 0; i < 50; ++i) {
    schedule.add(std::to_string(i),
                 [](Query<const Health> query) { query.par_each([](Health) {}); });
  }
  schedule.run(world, 1);
  EXPECT_EQ(std::exchange(executor.calls, 0), 1) << "systems that are new count as long";
  for (int tick = 0; tick < 10; ++tick) schedule.run(world, 1);
  EXPECT_EQ(executor.calls, 0);
}

class ParEach : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Entities, ParEach, testing::Values(0, 1, 50, 900, 20'000));

TEST_P(ParEach, GivesCommandsAndEventsInEntityOrderAndMissesNoChange) {
  Backwards backwards;
  inlay::ThreadPool pool(3);
  for (inlay::Executor* executor : std::initializer_list<inlay::Executor*>{&backwards, &pool}) {
    World world;
    const Entities all = spawn_numbered(world, GetParam());
    Entities commanded;
    Entities sent;
    Entities changed;
    Schedule schedule({.executor = executor, .min_saving = 0});
    schedule.add("loop", [&](Query<Health> query, Commands& commands, EventWriter<Entity> writer) {
      query.par_each([&](Entity entity, Health& health) {
        ++health.points;
        commands.run([&commanded, entity](World&) { commanded.push_back(entity); });
        EXPECT_FALSE(writer.send(entity));
      });
    });
    schedule.add("read", [&](EventReader<Entity> reader, Query<inlay::Changed<Health>> query) {
      for (const Entity entity : reader) sent.push_back(entity);
      changed = query.entities();
    });
    for (int tick = 0; tick < 2; ++tick) {
      schedule.run(world, 1);
      EXPECT_EQ(std::exchange(commanded, {}), all);
      EXPECT_EQ(std::exchange(sent, {}), all);
      EXPECT_EQ(changed, all);
    }
    world.each([](Entity entity, Health health) { ASSERT_EQ(health.points, entity.index() + 2); });
  }
}

TEST_P(ParEach, VisitsPooledValuesOnceEach) {
  World world;
  Entities holders;
  for (const Entity entity : spawn_numbered(world, GetParam())) {
    if (entity.index() % 11 == 0) world.set(holders.emplace_back(entity), Score{});
  }
  Schedule schedule = eager(3);
  schedule.add("add", [](Query<Score, const Health> query) {
    query.par_each([](Score& score, const Health& health) { score.points += health.points; });
  });
  for (int tick = 0; tick < 4; ++tick) schedule.run(world, 1);
  for (const Entity entity : holders) {
    ASSERT_EQ(world.get<Score>(entity).points, 4 * world.get<Health>(entity).points);
  }
}

TEST_P(ParEach, ReducesToTheSameBitsOnAnyThreadsOrNone) {
  World world;
  const Entities all = spawn_numbered(world, GetParam());
  const auto sum = [](auto query) {
    const auto fold = [](float total, const Health& health) {
      return total + 1 / static_cast<float>(health.points + 1);
    };
    return query.par_reduce(0.F, fold, std::plus());
  };
  const float expected = sum(world.query<const Health>());
  for (const std::size_t threads : {1U, 2U, 7U}) {
    Schedule schedule = eager(threads);
    schedule.add("sum", [&](Query<const Health> query) {
      EXPECT_EQ(sum(query), expected);
      const auto append = [](Entities& list, Entity entity, const Health&) {
        list.push_back(entity);
      };
      const auto join = [](Entities left, const Entities& right) {
        left.insert(left.end(), right.begin(), right.end());
        return left;
      };
      EXPECT_EQ(query.par_reduce(Entities{}, append, join), all);
    });
    schedule.run(world, 1);
  }
}

TEST(BigParEach, VisitsEachMatchOnceWhenItIsCutByPages) {
  World world;
  const Entities all = world.spawn_many(1'100'000, Frozen{});
  for (std::size_t i = 0; i < all.size(); i += 1000) world.set(all[i], Health{0});
  Schedule schedule = eager(3);
  schedule.add("count", [](Query<Health> query) {
    query.par_each([](Health& health) { ++health.points; });
  });
  schedule.run(world, 1);
  world.each([](const Health& health) { ASSERT_EQ(health.points, 1); });
}

TEST(InsideParEach, WhatWouldRaceIsRefusedOnAnyNumberOfThreads) {
  for (const std::size_t threads : {1U, 2U}) {
    World world;
    const Entities all = world.spawn_many(2, Health{1}, Score{2});
    std::atomic<int> visits = 0;
    Schedule schedule = eager(threads);
    schedule.add("loop", [&](World& same, Query<Health> query, Query<Score> scores,
                             Query<const Score> read, EventReader<Score> reader) {
      query.par_each([&](Health&) {
        visits += scores.get<Score>(all[0]).points;
        read.par_each([&](const Score&) { ++visits; });
        EXPECT_REFUSED(query.get<Health>(all[0]), "get<Health>", "par_each is writing Health");
        EXPECT_REFUSED(scores.edit<Score>(all[0]), "edit<Score>", "two threads");
        EXPECT_REFUSED(scores.each([](Score&) {}), "each<Score>");
        EXPECT_REFUSED(reader.begin(), "inside par_each");
        EXPECT_REFUSED(same.spawn(), "Commands&");
      });
      query.edit<Health>(same.spawn(Health{})).points = query.get<Health>(all[0]).points;
    });
    schedule.run(world, 1);
    EXPECT_EQ(visits, 8);
  }
}

TEST(InsideParEach, TheEarliestEntitysExceptionWinsAndNothingIsSent) {
  for (const std::size_t threads : {1U, 3U}) {
    World world;
    spawn_numbered(world, 5000);
    inlay::EventTap<Score> tap(world);
    Schedule schedule = eager(threads);
    schedule.add("loop", [](Query<const Health> query, EventWriter<Score> writer, Commands& later) {
      query.par_each([&](const Health& health) {
        writer.send({});
        later.spawn(std::string(40, 'x'));
        if (health.points % 1000 == 999) throw inlay::Error(std::to_string(health.points) + "!");
      });
    });
    EXPECT_REFUSED(schedule.run(world, 1), "999!");
    EXPECT_TRUE(tap.take().empty());
    EXPECT_EQ(world.size(), 5000U);
  }
}

#ifdef __linux__
TEST(ThreadPool, HasWorkersThatSleepWhenIdle) {
  inlay::ThreadPool pool(2);
  support::Latch both(2);
  std::string status_file;
  const std::thread::id caller = std::this_thread::get_id();
  const auto find_worker = [&](std::size_t) {
    both.arrive_and_wait();
    if (std::this_thread::get_id() == caller) return;
    status_file = std::filesystem::canonical("/proc/thread-self/stat");
  };
  pool.run(2, inlay::Executor::Task(&find_worker));
  std::string status;
  for (int tries = 0; tries < 10'000 && status.find(") S ") == std::string::npos; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    std::getline(std::ifstream(status_file), status);
  }
  EXPECT_NE(status.find(") S "), std::string::npos) << status;
}
#endif

TEST(EntityLocks, LetThreadsTradeBetweenAnyPairsWithoutLossOrDeadlock) {
  World world;
  const Entities all = world.spawn_many(6, Health{100});
  inlay::Tracker<Health> tracker(world);
  static_cast<void>(tracker.update());
  {
    inlay::EntityLocks locks(world);
    std::vector<support::Thread> threads(4);
    for (std::uint64_t seed = 0; support::Thread & thread : threads) {
      thread = support::Thread([&, random = inlay::Random{++seed}]() mutable {
        for (int i = 0; i < 1000; ++i) {
          const std::array pair{random.pick(all), random.pick(all)};
          const inlay::EntityGuard guard = locks.lock(pair);
          --guard.edit<Health>(pair[0]).points;
          ++guard.edit<Health>(pair[1]).points;
        }
      });
    }
  }
  int total = 0;
  world.each([&](const Health& health) { total += health.points; });
  EXPECT_EQ(total, 600);
  EXPECT_EQ(tracker.update().changed, all);
}

TEST(EntityLocks, LetExactlyOneThreadDestroyEachEntity) {
  World world;
  const Entities all = world.spawn_many(300, Health{});
  Entities destroyed;
  world.on_destroy([&](World&, Entity entity) { destroyed.push_back(entity); });
  std::atomic<std::size_t> kills = 0;
  inlay::EntityLocks locks(world);
  const auto kill_all = [&] {
    for (auto entity = all.rbegin(); entity != all.rend(); ++entity) {
      if (inlay::EntityGuard guard = locks.lock(*entity)) {
        guard.destroy(*entity);
        ++kills;
      }
    }
  };
  {
    const std::array threads{support::Thread(kill_all), support::Thread(kill_all)};
  }
  locks.end();
  EXPECT_EQ(kills, all.size());
  EXPECT_EQ(destroyed, all);
}

TEST(EntityLocks, FailCleanlyOnTheDeadAndRefuseWhatCouldRaceOrDeadlock) {
  World world;
  const Entities all = spawn_numbered(world, 3);
  world.destroy(all[2]);
  inlay::EntityLocks locks(world);
  EXPECT_FALSE(locks.lock({all[0], all[2]}));
  EXPECT_FALSE(locks.lock(Entity{}));
  EXPECT_REFUSED(locks.lock(all[2]).get<Health>(all[2]), "test a guard");

  inlay::EntityGuard guard = locks.lock(all[0]);
  EXPECT_EQ(guard.try_get<Score>(all[0]), nullptr);
  EXPECT_REFUSED(guard.edit<Score>(all[0]), "has no Score");
  EXPECT_REFUSED(guard.get<Health>(all[1]), "does not hold entity 1v1");
  EXPECT_REFUSED(locks.lock(all[1]), "deadlock");
  EXPECT_FALSE(locks.try_lock(all[0]));
  EXPECT_TRUE(locks.try_lock(all[1]));

  EXPECT_REFUSED(world.spawn(), "entity locks");
  EXPECT_REFUSED(world.edit<Health>(all[1]), "entity locks");
  EXPECT_REFUSED(world.each([](const Health&) {}), "entity locks");
  EXPECT_REFUSED(world.snapshot(), "entity locks");
  EXPECT_REFUSED(Schedule().run(world, 1), "entity locks");
  EXPECT_REFUSED(Schedule().run(std::as_const(world)), "entity locks");
  EXPECT_REFUSED(inlay::EntityLocks{world}, "entity locks");
  EXPECT_EQ(world.query<>().count(), 2U);

  EXPECT_REFUSED(locks.end(), "guard still exists");
  guard.unlock();
  locks.end();
  EXPECT_REFUSED(locks.lock(all[0]), "has ended");
  EXPECT_TRUE(world.destroy(all[0]));
}

}  // namespace
