// Calls that stand for several others.

#include <gtest/gtest.h>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

TEST(SeveralTypes, AreAskedForAndRemovedInOneCall) {
  World world;
  const Entity entity = world.spawn(Health{}, Frozen{}, Position{});
  EXPECT_TRUE((world.has<Health, Frozen, Position>(entity)));
  EXPECT_FALSE((world.has<Health, Score>(entity)));
  EXPECT_TRUE((world.has_any<Score, Frozen>(entity)));
  EXPECT_TRUE((world.remove<Score, Health, Frozen>(entity)));
  EXPECT_FALSE((world.has_any<Health, Frozen>(entity)));
  EXPECT_FALSE((world.remove<Health, Frozen>(entity)));
  EXPECT_TRUE(world.has<Position>(entity));
}

TEST(GetOrEmplace, BuildsAValueOnlyIfThereIsNoneAndCountsAsAWrite) {
  World world;
  const Entity entity = world.spawn();
  EXPECT_EQ(world.get_or_emplace<Pinned>(entity, 3).points, 3);
  EXPECT_EQ(world.get_or_emplace<Pinned>(entity, 4).points, 3);
  world.remove<Pinned>(entity);
  world.get_or_emplace<Health>(entity).points += 1;
  const inlay::Snapshot before = world.snapshot();
  world.get_or_emplace<Health>(entity).points += 1;
  EXPECT_EQ(world.get<Health>(entity).points, 2);
  world.restore(before);
  EXPECT_EQ(world.get<Health>(entity).points, 1);
  world.destroy(entity);
  EXPECT_REFUSED(world.get_or_emplace<Health>(entity), "Health");
}

TEST(RemoveAll, TakesEverySortOfValueFromEveryEntityAndSnapshotsSeeIt) {
  World world;
  const Census census;
  const Entities all = world.spawn_many(5000, Health{}, Frozen{}, Position{});
  for (std::size_t i = 0; i < all.size(); i += 50) {
    world.set(all[i], Score{});
    world.set(all[i], census.owner());
  }
  world.disable(all[50]);
  const inlay::Snapshot before = world.snapshot();
  EXPECT_EQ(world.query<const Health>().count(), 4999U);
  EXPECT_EQ(world.remove_all<Health>(), 5000U);
  EXPECT_EQ(world.remove_all<Frozen>(), 5000U);
  EXPECT_EQ(world.remove_all<Score>(), 100U);
  EXPECT_EQ(world.remove_all<Owner>(), 100U);
  EXPECT_EQ(world.remove_all<Player>() + world.remove_all<Health>(), 0U);
  EXPECT_EQ(census.living(), 100) << "the snapshot's";
  for (const Entity entity : all)
    ASSERT_FALSE((world.has_any<Health, Frozen, Score, Owner>(entity)));
  EXPECT_EQ(world.query<Position>().count(), 4999U);
  world.restore(before);
  EXPECT_EQ((world.query<Health, Frozen, Score, Owner>().count()), 99U);
}

TEST(RemoveAll, EndsALoopOverTheType) {
  World world;
  spawn_numbered(world, 200);
  int visits = 0;
  world.each([&](const Health& health) {
    ++visits;
    if (health.points == 9) world.remove_all<Health>();
  });
  EXPECT_EQ(visits, 10);
}

TEST(RemoveAll, RunsObserversInOrderAndFinishesIfOneThrows) {
  World world;
  const Entities all = spawn_numbered(world, 4);
  Entities seen;
  world.on_remove<Health>([&](World& same, Entity entity) {
    seen.push_back(entity);
    if (entity == all[1]) same.spawn(Health{});
    if (entity == all[2]) throw Explosion();
  });
  EXPECT_THROW(world.remove_all<Health>(), Explosion);
  EXPECT_EQ(seen, all);
  EXPECT_EQ(world.query<Health>().count(), 1U);
}

TEST(DestroyAll, DestroysTheMatchesOfAQueryOfItsOwnWorld) {
  World world;
  const Entities all = spawn_numbered(world, 300);
  world.set(all[7], Player{});
  world.disable(all[8]);
  World other;
  EXPECT_REFUSED(other.destroy_all(world.query<Health>()), "destroy_all", "another world");
  EXPECT_EQ(world.destroy_all(world.query<Health, inlay::Without<Player>>()), 298U);
  EXPECT_TRUE(world.size() == 2 && world.alive(all[7]) && world.alive(all[8]));
}

TEST(BulkCommands, DestroyWhatMatchesNowAndRemoveWhatIsThereAtApply) {
  World world;
  const Entities all = spawn_numbered(world, 3);
  world.set(all[0], Frozen{});
  inlay::Commands commands(world);
  commands.destroy_all(world.query<Frozen>());
  commands.remove_all<Score>();
  commands.remove<Health, Frozen>(all[1]);
  world.set(all[1], Frozen{});
  world.set(all[2], Score{});
  commands.apply();
  EXPECT_FALSE(world.alive(all[0]));
  EXPECT_TRUE(world.alive(all[1]));
  EXPECT_FALSE((world.has_any<Health, Frozen>(all[1]) || world.has<Score>(all[2])));
}

TEST(PendingSpawns, StandForTheirEntitiesInOtherCommands) {
  World world;
  inlay::Commands commands(world);
  const auto kept = commands.spawn(Health{1}, Frozen{}, Player{});
  const auto doomed = commands.spawn(Health{2});
  const auto hidden = commands.spawn(Health{3});
  commands.set(kept, Score{4});
  commands.emplace<Pinned>(kept, 5);
  commands.remove<Frozen, Player>(kept);
  commands.disable(kept);
  commands.enable(kept);
  commands.disable(hidden);
  commands.destroy(doomed);
  commands.set(doomed, Score{});
  inlay::Commands others(world);
  EXPECT_REFUSED(others.set(kept, Score{}), "set", "another Commands");
  commands.apply();
  const Entity entity = world.query<Health, inlay::Without<Frozen, Player>>().single();
  EXPECT_EQ(world.get<Score>(entity).points + world.get<Pinned>(entity).points, 9);
  EXPECT_EQ(world.size(), 2U);
  EXPECT_REFUSED(commands.destroy(kept), "destroy", "already been applied");
}

}  // namespace
