#include <functional>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::Snapshot;
using inlay::World;

TEST(Restore, BringsBackEntitiesValuesNamesAndResources) {
  World world;
  const Entity hero = world.build("hero").with(Health{1}).with(Big{2}).with<Frozen>().spawn();
  const Entity sleeper = world.spawn(std::string(50, 'z'));
  world.disable(sleeper);
  world.set_resource(Score{3});
  world.set_resource(std::string("kept"));
  const Snapshot snapshot = world.snapshot();

  world.destroy(hero);
  world.enable(sleeper);
  world.edit<std::string>(sleeper) = "awake";
  world.set(sleeper, Rare{});
  const Entity later = world.build("later").with(Position{}).spawn();
  world.edit_resource<Score>().points = 9;
  world.remove_resource<std::string>();
  world.set_resource(Health{});
  world.restore(snapshot);

  EXPECT_EQ(world.size(), 2U);
  EXPECT_EQ(world.find("hero"), hero);
  EXPECT_EQ((world.query<Health, Big, Frozen>().single()), hero);
  EXPECT_EQ(world.get<Big>(hero).points, 2);
  EXPECT_EQ(world.get<std::string>(sleeper), std::string(50, 'z'));
  EXPECT_TRUE(world.has<inlay::Disabled>(sleeper));
  EXPECT_FALSE(world.alive(later) || world.find("later") || world.has<Rare>(sleeper));
  EXPECT_EQ(world.resource<Score>().points, 3);
  EXPECT_EQ(world.resource<std::string>(), "kept");
  EXPECT_FALSE(world.has_resource<Health>());
}

TEST(Restore, OfALaterSnapshotUndoesWritesMadeAfterRestoringAnEarlierOne) {
  World world;
  const Entity entity = world.spawn(Health{1});
  const Snapshot a = world.snapshot();
  world.set(entity, Health{2});
  const Snapshot b = world.snapshot();
  world.restore(a);
  world.set(entity, Health{3});
  world.restore(b);
  EXPECT_EQ(world.get<Health>(entity).points, 2);
  world.restore(a);
  EXPECT_EQ(world.get<Health>(entity).points, 1);
}

TEST(Restore, GivesTheSameHandlesAgainInThisWorldOrAnother) {
  const auto play = [](World& world) {
    Entities born = world.spawn_many(5000, Position{});
    for (int i = 0; i < 100; ++i) born.push_back(world.spawn(Health{}));
    return born;
  };
  World world;
  const Entities all = spawn_numbered(world, 300);
  for (std::size_t i = 50; i < 200; ++i) world.destroy(all[i]);
  const Snapshot snapshot = world.snapshot();
  const Entities first = play(world);
  world.restore(snapshot);
  EXPECT_EQ(play(world), first);

  World other;
  other.spawn_many(20'000, Big{});
  other.restore(snapshot);
  EXPECT_EQ(other.query<Big>().count(), 0U);
  EXPECT_EQ(play(other), first);
}

TEST(Restore, TellsApartTwoWorldsThatWereWrittenEquallyOften) {
  World left;
  World right;
  const Entity entity = left.spawn(Health{1});
  right.spawn(Health{2});
  const Snapshot from_left = left.snapshot();
  const Snapshot from_right = right.snapshot();
  left.restore(from_right);
  right.restore(from_left);
  EXPECT_EQ(left.get<Health>(entity).points, 2);
  EXPECT_EQ(right.get<Health>(entity).points, 1);
}

TEST(Restore, RefusesAnEmptySnapshot) {
  World world;
  world.spawn();
  EXPECT_REFUSED(world.restore(Snapshot()), "restore");
  EXPECT_EQ(world.size(), 1U);
}

TEST(Restore, KeepsTransientValuesOnHandlesThatAreAliveOnBothSides) {
  World world;
  const Entity stays = world.spawn(Health{}, Mesh{1});
  const Entity returns = world.spawn(Health{}, Mesh{2});
  world.set_resource(Mesh{3});
  const Snapshot snapshot = world.snapshot();
  world.set(stays, Mesh{10});
  world.destroy(returns);
  ASSERT_EQ(world.spawn(Health{}, Mesh{20}).index(), returns.index());
  world.spawn(Position{}, Mesh{});
  world.set_resource(Mesh{30});
  world.restore(snapshot);
  EXPECT_EQ(world.query<Mesh>().entities(), Entities{stays});
  EXPECT_EQ(world.get<Mesh>(stays).points, 10);
  EXPECT_EQ(world.resource<Mesh>().points, 30);

  World other;
  other.restore(snapshot);
  EXPECT_FALSE(other.has<Mesh>(stays) || other.has_resource<Mesh>());
}

TEST(Snapshot, SeesEveryWayOfWriting) {
  using Write = void (*)(World&, Entity);
  const Write writes[] = {
      [](World& world, Entity at) { world.set(at, Health{7}); },
      [](World& world, Entity at) { world.edit<Health>(at).points = 7; },
      [](World& world, Entity at) { world.try_edit<Health>(at)->points = 7; },
      [](World& world, Entity at) { world.query<Health>().edit<Health>(at).points = 7; },
      [](World& world, Entity) { world.each([](Health& health) { health.points = 7; }); },
      [](World& world, Entity) { world.each([](Health* health) { health->points = 7; }); },
      [](World& world, Entity) {
        for (auto [entity, health] : world.query<Health>()) health.points = 7;
      },
      [](World& world, Entity) {
        world.query<Health>().each_block([](std::uint64_t, Health* all) { all[0].points = 7; });
      },
      [](World& world, Entity at) {
        world.remove<Health>(at);
        world.emplace<Health>(at, 7);
      },
  };
  for (const Write& write : writes) {
    World world({.checks = false});
    const Entity entity = spawn_numbered(world, 2)[0];
    const Snapshot before = world.snapshot();
    write(world, entity);
    const Snapshot after = world.snapshot();
    world.restore(before);
    EXPECT_EQ(world.get<Health>(entity).points, 0) << "write " << &write - writes;
    world.restore(after);
    EXPECT_EQ(world.get<Health>(entity).points, 7) << "write " << &write - writes;
  }
}

TEST(Snapshot, WithChecksOnNamesAWriteThatLackedItsTouch) {
  World world({.checks = true});
  const Entity entity = spawn_numbered(world, 100)[70];
  Health& kept = world.edit<Health>(entity);
  const Snapshot before = world.snapshot();
  kept.points = -1;
  EXPECT_REFUSED(world.snapshot(), "snapshot", to_string(entity), "Health", "touch");
  world.touch<Health>(entity);
  World copy;
  copy.restore(world.snapshot());
  EXPECT_EQ(copy.get<Health>(entity).points, -1);
}

TEST(Snapshot, AlwaysCopiesAnAliasedType) {
  World world({.checks = true});
  const Entity entity = world.spawn(Body{1});
  Body& kept = world.edit<Body>(entity);
  Body& resource = world.emplace_resource<Body>(1);
  const Snapshot before = world.snapshot();
  kept.points = resource.points = 2;
  const Snapshot after = world.snapshot();
  kept.points = resource.points = 3;
  world.restore(after);
  EXPECT_EQ(world.get<Body>(entity).points + world.resource<Body>().points, 4);
  world.restore(before);
  EXPECT_EQ(world.get<Body>(entity).points + world.resource<Body>().points, 2);
}

TEST(Snapshot, RefusesByNameOnlyWhileAnUncopyableValueExists) {
  World world;
  const Entity entity = world.spawn(Health{}, MoveOnly{});
  EXPECT_REFUSED(world.snapshot(), "snapshot", "MoveOnly", to_string(entity), "transient");
  world.remove<MoveOnly>(entity);
  world.set(entity, Inventory{});
  EXPECT_REFUSED(world.snapshot(), "Inventory");
  world.remove<Inventory>(entity);
  world.emplace_resource<Pinned>(1);
  EXPECT_REFUSED(world.snapshot(), "Pinned");
  world.remove_resource<Pinned>();

  const Snapshot snapshot = world.snapshot();
  world.set(entity, MoveOnly{std::make_unique<int>()});
  world.restore(snapshot);
  EXPECT_FALSE(world.has<MoveOnly>(entity));
}

TEST(Snapshot, CopiesOnlyTheBlocksThatChanged) {
  int fuse = 1'000'000;
  World world({.checks = false});
  const Entities all = world.spawn_many(6400, Bomb(fuse), Health{});
  const auto copies_in = [&](const std::function<void()>& work) {
    const int before = fuse;
    work();
    return before - fuse;
  };
  Snapshot first;
  Snapshot second;
  EXPECT_EQ(copies_in([&] { first = world.snapshot(); }), 6400);
  world.each([](const Bomb&, Health& health) { ++health.points; });
  world.touch<Bomb>(all[100]);
  EXPECT_EQ(copies_in([&] { second = world.snapshot(); }), 64);
  EXPECT_EQ(copies_in([&] { world.restore(second); }), 0);
  EXPECT_EQ(copies_in([&] { world.restore(first); }), 64);
  EXPECT_EQ(copies_in([&] { second = world.snapshot(); }), 0);
}

TEST(Snapshot, OutlivesItsWorldAndReleasesItsValuesWithItsLastCopy) {
  const Census census;
  Snapshot kept;
  {
    World world;
    world.spawn_many(100, census.owner(), census.big_owner());
    world.set_resource(census.owner());
    const Snapshot original = world.snapshot();
    kept = original;
  }
  EXPECT_EQ(census.living(), 201);
  World heir;
  heir.restore(kept);
  kept = {};
  EXPECT_EQ(census.living(), 201);
  EXPECT_EQ((heir.query<Owner, BigOwner>().count()), 100U);
}

TEST(Snapshot, OrRestoreWhoseCopyThrowsLeavesTheWorldAsItWas) {
  const Census census;
  int fuse = 1'000'000;
  World world;
  const Entities all = world.spawn_many(200, Health{1}, Bomb(fuse), census.owner());
  fuse = 150;
  EXPECT_THROW(static_cast<void>(world.snapshot()), Explosion);
  EXPECT_EQ(census.living(), 200);

  const Snapshot snapshot = world.snapshot();
  world.each([](Health& health, Bomb&, Owner&) { health.points = 2; });
  world.destroy(all[0]);
  fuse = 150;
  EXPECT_THROW(world.restore(snapshot), Explosion);
  EXPECT_EQ(census.living(), 399);
  EXPECT_EQ(world.size(), 199U);
  EXPECT_EQ(world.get<Health>(all[1]).points, 2);
  world.restore(snapshot);
  EXPECT_EQ(world.get<Health>(all[0]).points + world.get<Health>(all[199]).points, 2);
}

}  // namespace
