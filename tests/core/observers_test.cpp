#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

class Observers : public testing::Test {
 protected:
  /// An observer that adds `letter` to the log.
  auto note(char letter) {
    return [this, letter](World&, Entity) { log += letter; };
  }

  std::string log;
  World world;
};

TEST_F(Observers, RunAtOnceInTheOrderRegisteredWhateverTheirTypes) {
  world.on_add<Score>(note('a'));
  world.on_spawn(note('b'));
  world.on_add<Health>(note('c'));
  world.on_add<Score>(note('d'));
  world.on_remove<Health>(note('w'));
  world.on_remove<Score>(note('x'));
  world.on_destroy(note('y'));
  world.on_remove<Health>(note('z'));
  const Entity entity = world.spawn(Health{}, Score{});
  EXPECT_EQ(log, "abcd");
  world.destroy(entity);
  EXPECT_EQ(log, "abcdwxyz");
}

TEST_F(Observers, OfAddingSeeTheWholeSpawn) {
  world.on_add<Health>([&](World& same, Entity entity) {
    EXPECT_TRUE(same.has<Frozen>(entity));
    log += std::to_string(same.get<Big>(entity).points) + std::string(same.name(entity));
  });
  world.spawn(Health{}, Big{1}, Frozen{});
  world.spawn_many(2, Health{}, Big{2}, Frozen{});
  world.build("x").with(Health{}).with(Big{3}).with<Frozen>().spawn();
  EXPECT_EQ(log, "1223x");
}

TEST_F(Observers, RegisteredLateStillSeeCallsThatHadBecomeRoutine) {
  const Entities all = spawn_numbered(world, 10);
  world.on_add<Health>(note('+'));
  world.on_remove<Health>(note('-'));
  world.spawn(Health{});
  world.remove<Health>(all[0]);
  world.emplace<Health>(all[0], 1);
  world.destroy(all[1]);
  EXPECT_EQ(log, "+-+-");
}

TEST_F(Observers, OfChangeRunAfterAReplacingSetOrATouchOnly) {
  const Entity entity = world.spawn(Health{1});
  world.on_change<Health>(
      [&](World& same, Entity at) { log += std::to_string(same.get<Health>(at).points); });
  world.set(entity, Health{2});
  world.edit<Health>(entity).points = 3;
  world.each([](Health& health) { ++health.points; });
  world.touch<Health>(entity);
  world.set(world.spawn(), Health{9});
  EXPECT_EQ(log, "24");
}

TEST_F(Observers, OfRemovalReadEachValueOnceOnRemoveDestroyAndClear) {
  const Entities all = spawn_numbered(world, 4);
  world.on_remove<Health>(
      [&](World& same, Entity at) { log += std::to_string(same.get<Health>(at).points); });
  world.disable(all[0]);
  world.remove<Health>(all[2]);
  world.destroy(all[2]);
  world.destroy(all[1]);
  world.clear();
  EXPECT_EQ(log, "2103");
}

TEST_F(Observers, SeeDisablingAsAddingAndRemovingATag) {
  world.on_add<inlay::Disabled>(note('+'));
  world.on_change<inlay::Disabled>(note('!'));
  world.on_remove<inlay::Disabled>(note('-'));
  const Entity entity = world.spawn();
  for (int i = 0; i < 2; ++i) world.disable(entity);
  for (int i = 0; i < 2; ++i) world.enable(entity);
  EXPECT_EQ(log, "+-");
}

TEST_F(Observers, MayAddAnotherComponentToTheSameEntity) {
  world.on_add<Health>([&](World& same, Entity entity) {
    log += 'h';
    same.set(entity, Score{});
  });
  world.on_add<Score>(note('s'));
  const Entity entity = world.spawn(Health{});
  EXPECT_TRUE(world.has<Health>(entity) && world.has<Score>(entity));
  EXPECT_EQ(log, "hs");
}

TEST_F(Observers, AreNotToldOfAValueThatAnEarlierOneTookAway) {
  world.on_add<Health>([](World& same, Entity entity) { same.destroy(entity); });
  world.on_add<Health>(note('h'));
  world.on_add<Score>(note('s'));
  EXPECT_FALSE(world.alive(world.spawn(Health{}, Score{})));
  EXPECT_REFUSED(world.emplace<Health>(world.spawn(), 1), "emplace<Health>", "observer");
  EXPECT_EQ(log, "");
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Observers, CannotRemoveOrDestroyWhatIsAlreadyOnItsWayOut) {
  world.on_remove<Health>([&](World& same, Entity entity) {
    EXPECT_FALSE(same.remove<Health>(entity));
    log += same.destroy(entity) ? 'D' : 'd';
  });
  world.on_remove<Score>(note('s'));
  EXPECT_TRUE(world.destroy(world.spawn(Health{}, Score{})));
  EXPECT_EQ(log, "ds");
  EXPECT_TRUE(world.remove<Health>(world.spawn(Health{}, Score{})));
  EXPECT_EQ(log, "dssD");
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Observers, AllReadAValueEvenIfTheFirstDestroysItsEntity) {
  world.on_remove<Health>([](World& same, Entity entity) { same.destroy(entity); });
  world.on_remove<Health>(
      [&](World& same, Entity at) { log += std::to_string(same.get<Health>(at).points); });
  world.remove<Health>(world.spawn(Health{7}));
  EXPECT_EQ(log, "7");
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Observers, SeeTheRemovalOfAValueAddedToADyingEntity) {
  world.on_remove<Score>(note('s'));
  world.on_destroy([](World& same, Entity entity) { same.set(entity, Score{}); });
  world.destroy(world.spawn(Health{}));
  EXPECT_EQ(log, "s");
  EXPECT_EQ(world.query<Score>().count(), 0U);
}

TEST_F(Observers, SeeTheRemovalOfAValueThatALoneOnRemoveAddsToADyingEntity) {
  world.on_remove<Score>(note('s'));
  world.on_remove<Health>([&](World& same, Entity entity) {
    log += 'h';
    same.set(entity, Score{});
    same.on_remove<Score>(note('!'));
  });
  world.destroy(world.spawn(Health{}));
  EXPECT_EQ(log, "hs");
}

TEST_F(Observers, RegisteredDuringARemovalAreNotRunByTheDestroyThatFinishesIt) {
  world.on_remove<Health>([&](World& same, Entity entity) {
    same.on_remove<Health>(note('!'));
    same.destroy(entity);
  });
  world.on_remove<Health>(note('h'));
  world.remove<Health>(world.spawn(Health{}));
  EXPECT_EQ(log, "h");
}

TEST_F(Observers, ThatSpawnDuringClearStillLeaveAnEmptyWorld) {
  world.on_remove<Health>([](World& same, Entity) { same.spawn(Score{}); });
  world.on_remove<Score>(note('s'));
  spawn_numbered(world, 3);
  world.clear();
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(log, "sss");
}

TEST_F(Observers, StayUntilDisconnectedEvenFromInside) {
  inlay::Observer self;
  inlay::Observer next;
  self = world.on_spawn([&, text = std::string(50, 'a')](World&, Entity) {
    self.disconnect();
    next.disconnect();
    log += text[49];
  });
  next = world.on_spawn(note('b'));
  world.on_spawn(note('c'));
  world.spawn();
  world.clear();
  world.spawn();
  self.disconnect();
  EXPECT_EQ(log, "acc");
  EXPECT_FALSE(self.connected() || inlay::Observer().connected());
}

TEST_F(Observers, MayRegisterOthersWhichWaitForTheNextOccasion) {
  world.on_spawn([&](World& same, Entity) {
    for (int i = 0; i < 20; ++i) same.on_spawn(note('x'));
  });
  world.spawn();
  EXPECT_EQ(log, "");
  world.spawn();
  EXPECT_EQ(log.size(), 20U);
}

TEST_F(Observers, ThatThrowLetTheRestRunAndTheChangeFinish) {
  const auto explode = [](World&, Entity) { throw Explosion(); };
  world.on_add<Health>(explode);
  world.on_add<Health>(note('+'));
  world.on_remove<Health>(explode);
  world.on_remove<Health>(note('-'));
  EXPECT_THROW(world.spawn_many(4, Health{}), Explosion);
  const Entities all = world.query<Health>().entities();
  ASSERT_EQ(all.size(), 4U);
  EXPECT_THROW(world.remove<Health>(all[0]), Explosion);
  EXPECT_THROW(world.destroy(all[1]), Explosion);
  EXPECT_FALSE(world.has<Health>(all[0]) || world.alive(all[1]));
  EXPECT_THROW(world.clear(), Explosion);
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(log, "++++----");
  EXPECT_TRUE(world.snapshot());
}

TEST_F(Observers, MayNotSnapshotRestoreOrClear) {
  const inlay::Snapshot snapshot = world.snapshot();
  world.on_spawn([&](World& same, Entity) {
    EXPECT_REFUSED(same.snapshot(), "snapshot", "observer");
    EXPECT_REFUSED(same.restore(snapshot), "restore", "observer");
    EXPECT_REFUSED(same.clear(), "clear", "observer");
    log += 'x';
  });
  EXPECT_TRUE(world.alive(world.spawn()));
  EXPECT_EQ(log, "x");
}

TEST_F(Observers, AreSilentInARestoreApartFromOnReset) {
  const Entity first = world.spawn(Health{});
  const inlay::Snapshot snapshot = world.snapshot();
  world.destroy(first);
  world.spawn(Score{});
  world.on_spawn(note('!'));
  world.on_destroy(note('!'));
  world.on_add<Health>(note('!'));
  world.on_remove<Score>(note('!'));
  world.on_reset([&](World& same) { log += same.alive(first) ? 'r' : '?'; });
  world.restore(snapshot);
  EXPECT_EQ(log, "r");
}

TEST_F(Observers, ThatReadAResourceDoNotRunWhenTheWorldIsTornDown) {
  const Census census;
  {
    World doomed;
    doomed.set_resource(std::string(50, 'r'));
    const auto read = [&, kept = census.owner()](World& same, Entity) {
      log += same.resource<std::string>();
    };
    doomed.on_remove<Health>(read);
    doomed.on_destroy(read);
    // An observer that holds a query must not keep the world's memory alive.
    doomed.on_spawn([query = doomed.query<Health>(), kept = census.owner()](World&, Entity) {});
    doomed.spawn(Health{});
  }
  EXPECT_EQ(log, "");
  EXPECT_EQ(census.living(), 0);
}

}  // namespace
