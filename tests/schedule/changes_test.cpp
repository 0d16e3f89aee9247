#include <inlay/schedule.hpp>

#include <map>

#include "core/components.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace {

using inlay::Added;
using inlay::Changed;
using inlay::Entity;
using inlay::Query;
using inlay::Schedule;
using inlay::World;

bool is_plain(const World& world) {
  return !inlay::detail::column_of<Health>(inlay::detail::Internals::storage(world)).watched;
}

class Changes : public testing::Test {
 protected:
  template <class Term>
  inlay::System watch(const char* name, Entities& seen) {
    return schedule.add(name, [&seen](Query<Term> query) { seen = query.entities(); });
  }

  template <class Notice>
  inlay::System listen(const char* name, Entities& seen) {
    return schedule.add(name, [&seen](inlay::EventReader<Notice> reader) {
      for (const Notice& notice : reader) seen.push_back(notice.entity);
    });
  }

  void run(int ticks = 1) {
    for (int i = 0; i < ticks; ++i) schedule.run(world, 1);
  }

  World world;
  Schedule schedule;
  Entities all = spawn_numbered(world, 100);
  Entities added;
  Entities changed;
  Entities removed;
};

TEST_F(Changes, OfEitherTypeAreSeenThroughAnyOf) {
  Entities contained;
  using Either = inlay::AnyOf<Changed<Health>, Added<Score>>;
  watch<Either>("either", changed);
  schedule.add("contains", [&](Query<Either> query) {
    contained = all;
    std::erase_if(contained, [&](Entity entity) { return !query.contains(entity); });
  });
  world.set(all[9], Score{});
  run();
  EXPECT_EQ(changed, all);
  world.edit<Health>(all[3]);
  world.set(all[70], Score{});
  world.edit<Score>(all[9]);
  run();
  EXPECT_EQ(changed, (Entities{all[3], all[70]}));
  EXPECT_EQ(contained, changed);
  run();
  EXPECT_EQ(changed, Entities{});
}

TEST_F(Changes, AreNotMadeByALoopOverHandles) {
  std::size_t visited = 0;
  schedule.add("visit", [&](Query<Health> query) {
    for (const Entity entity : query.handles()) visited += entity ? 1U : 0U;
  });
  watch<Changed<Health>>("changed", changed);
  run(2);
  EXPECT_EQ(visited, 200U);
  EXPECT_EQ(changed, Entities{});
}

TEST_F(Changes, AreSeenPerEntityHoweverTheyWereMade) {
  watch<Added<Health>>("added", added);
  watch<Changed<Health>>("changed", changed);
  run();
  EXPECT_EQ(added, all);
  EXPECT_EQ(changed, all);

  world.set(all[1], Health{});
  world.edit<Health>(all[2]);
  world.touch<Health>(all[3]);
  world.set(all[4], Player{});
  world.each([](Health&, const Player&) {});
  world.each([](const Health&) {});
  world.remove<Health>(all[5]);
  world.set(all[5], Health{});
  world.destroy(all[6]);
  const Entity heir = world.spawn(Health{});
  run();
  EXPECT_EQ(added, (Entities{all[5], heir}));
  EXPECT_EQ(changed, (Entities{all[1], all[2], all[3], all[4], all[5], heir}));
  run();
  EXPECT_TRUE(added.empty() && changed.empty());
}

TEST_F(Changes, AreThoseThatALoopReachedInAnyFormHoweverItEnded) {
  watch<Changed<Score>>("changed", changed);
  for (const int stride : {1, 2, 9}) {
    world.clear();
    Entities holders;
    for (const Entity entity : spawn_numbered(world, 5000)) {
      if (world.get<Health>(entity).points % stride == 0)
        world.set(holders.emplace_back(entity), Score{});
    }
    for (const std::size_t last : {0U, 70U, 500U, 501U, 502U}) {
      const Entities reached(holders.begin(), holders.begin() + static_cast<int>(last) + 1);
      run();
      for (auto [entity, score] : world.query<Score>()) {
        if (entity == holders[last]) break;
      }
      run();
      EXPECT_EQ(changed, reached);
      const auto throw_at_last = [&](Entity entity, Score&) {
        if (entity == holders[last]) throw Explosion();
      };
      EXPECT_THROW(world.each(throw_at_last), Explosion);
      run();
      EXPECT_EQ(changed, reached);
    }
    world.each([&](Score&) { world.disable(holders[1]); });
    world.enable(holders[1]);
    run();
    holders.erase(holders.begin() + 1);
    EXPECT_EQ(changed, holders);
  }
}

TEST_F(Changes, ShowAtOnceToTheSystemWhoseLoopMakesThem) {
  const auto count_as_it_writes = [&](auto writer, Query<Changed<Health>> reader) {
    if (reader.count() != 0) return;
    std::size_t written = 0;
    writer.each([&](Health&) { EXPECT_EQ(reader.count(), ++written); });
    added.push_back(all[written - 1]);
  };
  schedule.add("query", [&](Query<Health> writer, Query<Changed<Health>> reader) {
    count_as_it_writes(writer, reader);
  });
  run(2);
  schedule.remove("query");
  schedule.add("world", [&](World& same, Query<Changed<Health>> reader) {
    count_as_it_writes(same.query<Health>(), reader);
  });
  run(2);
  EXPECT_EQ(added, (Entities{all.back(), all.back()}));
}

TEST_F(Changes, AreSeenOnceByEachSystemButNotByTheOneThatMadeThem) {
  std::vector<std::size_t> own;
  watch<Changed<Health>>("before", added);
  schedule.add("write", [&](Query<Health, Changed<Health>> fresh, Query<Health> any) {
    own.push_back(fresh.count());
    if (own.size() != 2) return;
    EXPECT_REFUSED(fresh.get<Health>(all[7]), "already seen its Health");
    ++any.edit<Health>(all[7]).points;
  });
  watch<Changed<Health>>("after", changed);
  run(2);
  EXPECT_TRUE(added.empty());
  EXPECT_EQ(changed, Entities{all[7]});
  run();
  EXPECT_EQ(added, Entities{all[7]});
  EXPECT_TRUE(changed.empty());
  EXPECT_EQ(own, (std::vector<std::size_t>{100, 0, 0}));
}

TEST_F(Changes, WaitForASystemThatRunsEveryTenthTick) {
  watch<Changed<Health>>("changed", changed).every(10);
  listen<inlay::ComponentRemoved<Health>>("removed", removed).every(10);
  run();
  for (std::size_t i = 0; i < 10; ++i) {
    world.edit<Health>(all[i]);
    i % 2 == 0 ? world.remove<Health>(all[50 + i]) : world.destroy(all[50 + i]);
    run();
  }
  EXPECT_EQ(changed, Entities(all.begin(), all.begin() + 10));
  EXPECT_EQ(removed, Entities(all.begin() + 50, all.begin() + 60));
}

TEST_F(Changes, BelongToTheWorldSoARestoredCopyGoesOnTrackingThem) {
  watch<Changed<Health>>("changed", changed);
  listen<inlay::Destroyed>("destroyed", removed);
  run();
  world.edit<Health>(all[1]);
  const inlay::Snapshot snapshot = world.snapshot();
  run();
  world = World();
  world.restore(snapshot);
  world.set(all[2], Health{});
  world.destroy(all[3]);
  run();
  EXPECT_EQ(changed, (Entities{all[1], all[2]}));
  EXPECT_EQ(removed, Entities{all[3]});
}

TEST_F(Changes, CostNothingBeforeAndAfterASystemWatchesThem) {
  EXPECT_TRUE(is_plain(world));
  watch<Changed<Health>>("changed", changed);
  listen<inlay::ComponentChanged<Health>>("notices", changed);
  run();
  schedule.remove("changed");
  run();
  EXPECT_FALSE(is_plain(world));
  schedule.remove("notices");
  run();
  EXPECT_TRUE(is_plain(world));
  {
    inlay::Tracker<Health> tracker(world);
    EXPECT_EQ(tracker.update().added, all);
    EXPECT_FALSE(is_plain(world));
  }
  EXPECT_TRUE(is_plain(world));
}

TEST_F(Changes, OfAnAliasedTypeAreAlwaysAssumed) {
  const Entity body = world.spawn(Body{});
  watch<Changed<Body>>("changed", changed);
  run(3);
  EXPECT_EQ(changed, Entities{body});
}

TEST_F(Changes, ComeAsNoticesToThoseWhoAskForThem) {
  Entities spawned;
  Entities destroyed;
  listen<inlay::Spawned>("spawned", spawned);
  listen<inlay::Destroyed>("destroyed", destroyed);
  listen<inlay::ComponentAdded<Health>>("added", added);
  listen<inlay::ComponentChanged<Health>>("changed", changed);
  listen<inlay::ComponentRemoved<Health>>("removed", removed);
  run();
  const Entity healthy = world.spawn(Health{});
  const Entity bare = world.spawn();
  world.set(bare, Health{});
  world.set(all[2], Health{});
  world.edit<Health>(all[2]);
  world.edit<Health>(all[1]);
  world.remove<Health>(all[3]);
  world.destroy(all[4]);
  run(2);
  EXPECT_EQ(spawned, (Entities{healthy, bare}));
  EXPECT_EQ(added, (Entities{healthy, bare}));
  EXPECT_EQ(changed, (Entities{all[1], all[2]}));
  EXPECT_EQ(removed, (Entities{all[3], all[4]}));
  EXPECT_EQ(destroyed, Entities{all[4]});
}

TEST_F(Changes, ReachEachTrackerAsANetDifference) {
  inlay::Tracker<Health> first(world);
  inlay::Tracker<Health> second(world);
  EXPECT_EQ(first.update().added, all);
  world.edit<Health>(all[1]);
  world.destroy(all[2]);
  const Entity heir = world.spawn(Health{});
  world.destroy(world.spawn(Health{}));
  const inlay::Changes& changes = first.update();
  EXPECT_EQ(changes.added, Entities{heir});
  EXPECT_EQ(changes.changed, Entities{all[1]});
  EXPECT_EQ(changes.removed, Entities{all[2]});
  EXPECT_EQ(second.update().added.size(), 100U);
  EXPECT_TRUE(first.update().changed.empty());
  EXPECT_REFUSED(world.each([&](Health&) { static_cast<void>(first.update()); }), "inside a loop");
  world = World();
  EXPECT_REFUSED(first.update(), "destroyed");
}

TEST(Tracker, KeepsAMirrorExactThroughAnyChangesAndRestores) {
  EXPECT_TRUE(support::holds_for_all(600, [](support::Tape& tape) {
    World world;
    inlay::Tracker<Rare> tracker(world);
    std::map<Entity, int> mirror;
    std::array<inlay::Snapshot, 2> past{world.snapshot(), world.snapshot()};
    Entities handles = world.spawn_many(100, Player{});
    for (int value = 0; !tape.ended(); ++value) {
      const Entity entity = handles[tape.below(handles.size())];
      const std::uint32_t choice = tape.below(12);
      if (choice < 2) handles.push_back(world.spawn(Rare{value}));
      if (choice >= 2 && choice < 6 && world.alive(entity)) world.set(entity, Rare{value});
      if (choice == 6) world.remove<Rare>(entity);
      if (choice == 7) world.destroy(entity);
      if (choice == 8) past[tape.below(2)] = world.snapshot();
      if (choice == 9) world.restore(past[tape.below(2)]);
      if (choice < 10) continue;

      const inlay::Changes& changes = tracker.update();
      for (const Entity gone : changes.removed) REQUIRE(mirror.erase(gone) == 1);
      for (const Entity born : changes.added) {
        REQUIRE(mirror.emplace(born, world.get<Rare>(born).points).second);
      }
      for (const Entity same : changes.changed) mirror.at(same) = world.get<Rare>(same).points;
      REQUIRE(mirror.size() == world.query<const Rare>().count());
      for (const auto& [each, points] : mirror) REQUIRE(world.get<Rare>(each).points == points);
    }
  }));
}

}  // namespace
