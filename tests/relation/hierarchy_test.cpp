#include <limits>

#include "relation/relations.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::ChildOf;
using inlay::Entity;
using inlay::Via;
using inlay::World;

class Hierarchy : public testing::Test {
 protected:
  Entity add(const std::string& name, Entity parent = {}) {
    const Entity entity = world.build(name).with(Health{1}).spawn();
    set_parent(world, entity, parent);
    return entity;
  }

  World world;
  Entity ship = add("ship");
  Entity hull = add("hull", ship);
  Entity turret = add("turret", ship);
  Entity barrel = add("barrel", turret);
};

TEST_F(Hierarchy, FindsTheNearestAncestorWithAComponent) {
  world.set(ship, Score{});
  world.set(barrel, Score{});
  EXPECT_EQ(inlay::find_ancestor<Score>(world, barrel), ship);
  world.set(turret, Score{});
  EXPECT_EQ(inlay::find_ancestor<const Score>(world, barrel), turret);
  EXPECT_FALSE(inlay::find_ancestor<Score>(world, ship));
  EXPECT_FALSE(inlay::find_ancestor<Frozen>(world, barrel));
  world.destroy(barrel);
  EXPECT_FALSE(inlay::find_ancestor<Score>(world, barrel));
}

TEST_F(Hierarchy, DisablesAndEnablesASubtree) {
  disable_subtree(world, turret);
  EXPECT_EQ(world.query<Health>().entities(), (Entities{ship, hull}));
  enable_subtree(world, ship);
  EXPECT_EQ(world.query<Health>().count(), 4U);
  world.destroy(turret);
  EXPECT_REFUSED(disable_subtree(world, turret), "disable_subtree");
}

TEST_F(Hierarchy, GivesTheHandlesOfAQueryThatFollowsLinks) {
  world.set(turret, Score{});
  Entities seen;
  for (const Entity entity : world.query<Via<ChildOf, Entity, Score>>().handles()) {
    seen.push_back(entity);
  }
  EXPECT_EQ(seen, Entities{barrel});
  EXPECT_EQ((world.query<inlay::AnyOf<inlay::Unlinked<ChildOf>, Score>>().entities()),
            (Entities{ship, turret}));
}

TEST_F(Hierarchy, CommandsParentAndLinkPendingSpawns) {
  inlay::Commands commands(world);
  const auto drone = commands.spawn(Player{});
  const auto gun = commands.spawn(Frozen{});
  commands.set_parent(gun, drone);
  commands.set_parent(drone, ship);
  commands.set_parent(hull, {});
  commands.link(drone, turret, DockedAt{7});
  commands.link<Targets>(hull, gun);
  commands.link(gun, ship, Likes{"big"});
  commands.link(gun, hull, Likes{"thick"});
  commands.unlink<Likes>(gun, ship);
  commands.link<Targets>(barrel, ship);
  commands.unlink<Targets>(barrel);
  commands.apply();
  const Entity born = world.query<Player>().single();
  const Entity child = world.query<Frozen>().single();
  EXPECT_EQ(subtree(world, ship), (Entities{ship, turret, barrel, born, child}));
  EXPECT_EQ(inlay::find_link<DockedAt>(world, born, turret)->bay, 7);
  EXPECT_EQ(inlay::target<Targets>(world, hull), child);
  EXPECT_EQ(list(inlay::targets<Likes>(world, child)), Entities{hull});
  EXPECT_FALSE(inlay::target<Targets>(world, barrel));
  EXPECT_REFUSED(commands.set_parent(ship, gun), "set_parent", "already been applied");
}

TEST_F(Hierarchy, CommandsSkipADeadEndAndRefuseACycle) {
  inlay::Commands commands(world);
  commands.destroy(hull);
  commands.set_parent(barrel, hull);
  commands.set_parent(commands.spawn(Frozen{}), hull);
  commands.link<Targets>(barrel, hull);
  commands.link<Targets>(barrel, {});
  commands.link<Targets>(hull, barrel);
  commands.apply();
  EXPECT_EQ(parent(world, barrel), turret);
  EXPECT_TRUE(world.query<Frozen>().empty()) << "a new child goes with its parent";
  EXPECT_TRUE(world.query<inlay::Linked<Targets>>().empty());
  commands.set_parent(ship, barrel);
  EXPECT_REFUSED(commands.apply(), "set_parent", "descendant");
}

TEST_F(Hierarchy, KeepsChildrenInOrderThroughInsertingMovingAndDestroying) {
  const Entity mast = add("mast");
  set_parent(world, mast, ship, turret);
  EXPECT_EQ(list(children(world, ship)), (Entities{hull, mast, turret}));
  set_parent(world, hull, ship);
  set_parent(world, mast, ship, mast);
  EXPECT_EQ(subtree(world, ship), (Entities{ship, mast, turret, barrel, hull}));
  world.destroy(turret);
  set_parent(world, mast, {});
  EXPECT_EQ(list(children(world, ship)), Entities{hull});
  EXPECT_EQ(parent(world, hull), ship);
  EXPECT_FALSE(parent(world, mast) || parent(world, barrel) || child_count(world, turret) != 0);
  EXPECT_EQ(world.query<inlay::Unlinked<ChildOf>>().entities(), (Entities{ship, mast}));
}

TEST_F(Hierarchy, RefusesACycleADeadEndOrAStrangeSiblingAndChangesNothing) {
  const Entity dead = add("dead");
  world.destroy(dead);
  EXPECT_REFUSED(set_parent(world, hull, hull), "\"hull\"", "itself");
  EXPECT_REFUSED(set_parent(world, ship, barrel), "\"ship\"", "\"barrel\"", "descendant");
  EXPECT_REFUSED(set_parent(world, turret, barrel), "descendant");
  EXPECT_REFUSED(set_parent(world, hull, dead), "is dead");
  EXPECT_REFUSED(set_parent(world, dead, ship), "is dead");
  EXPECT_REFUSED(set_parent(world, hull, ship, barrel), "is not a child");
  EXPECT_EQ(subtree(world, ship), (Entities{ship, hull, turret, barrel}));
}

TEST_F(Hierarchy, SplitsNoBlockAndChangesNoKind) {
  EXPECT_EQ(barrel.index(), ship.index() + 3);
  EXPECT_EQ(world.kind(barrel), world.kind(ship));
}

TEST_F(Hierarchy, DestroysASubtreeTopDownEvenIfObserversMeddleOrThrow) {
  std::string log;
  const Entity safe = add("safe");
  world.on_destroy([&](World& same, Entity entity) {
    log += std::string(same.name(entity)) + std::to_string(child_count(same, entity)) + ' ';
    if (entity == ship) add("late", ship);
    if (entity == turret) set_parent(same, barrel, safe);
    if (entity == hull) throw Explosion();
  });
  EXPECT_THROW(world.destroy(ship), Explosion);
  EXPECT_EQ(log, "ship2 hull0 turret1 late0 ");
  EXPECT_EQ(world.query<>().entities(), (Entities{barrel, safe}));
}

TEST_F(Hierarchy, LetsAChildsObserverDestroyItsParent) {
  int deaths = 0;
  world.on_destroy([&](World& same, Entity) {
    ++deaths;
    same.destroy(ship);
  });
  EXPECT_TRUE(world.destroy(barrel));
  EXPECT_EQ(deaths, 4);
  EXPECT_EQ(world.size(), 0U);
}

TEST_F(Hierarchy, FindsPathsThroughTwinsSlashesAndUnnamedEntities) {
  const Entity twin = add("turret", ship);
  const Entity odd = add("a/b\\", twin);
  const Entity unnamed = add("", odd);
  const Entity unnamed_root = add("");
  EXPECT_EQ(find_path(world, "ship/turret/barrel"), barrel);
  EXPECT_EQ(find_path(world, "/turret/barrel/", ship), barrel);
  EXPECT_FALSE(find_path(world, "turret") || find_path(world, "ship/keel") || find_path(world, ""));
  EXPECT_EQ(path_of(world, unnamed), "ship/turret/a\\/b\\\\/6v1");
  for (const Entity entity : {odd, unnamed, unnamed_root, add("leaf", unnamed_root)}) {
    EXPECT_EQ(find_path(world, path_of(world, entity)), entity);
  }
}

TEST_F(Hierarchy, HasPathsThatTellANameFromAHandle) {
  for (const Entity parent : {Entity{}, hull}) {
    const Entity impostor = add("", parent);
    const Entity unnamed = add("", parent);
    world.set_name(impostor, to_string(unnamed));
    for (const Entity entity :
         {impostor, unnamed, add("leaf", impostor), add("leaf", unnamed), add("null", parent),
          add("..", parent), add("\\", parent), add("0" + to_string(unnamed), parent)}) {
      EXPECT_EQ(find_path(world, path_of(world, entity)), entity) << path_of(world, entity);
    }
  }
  const Entity match = add("2v2", ship);
  EXPECT_EQ(path_of(world, match), "ship/\\2v2");
  EXPECT_EQ(find_path(world, "ship/2v2"), match);
}

TEST_F(Hierarchy, IsVisitedTopDownWhateverTheIndicesAndPastAncestorsThatDoNotMatch) {
  const Entity gap = world.spawn();
  const Entity fleet = add("fleet");
  set_parent(world, ship, gap);
  set_parent(world, gap, fleet);
  set_parent(world, hull, barrel);
  Entities order;
  each_top_down(world.query<Health, Via<ChildOf, const Health*>>(),
                [&](Entity entity, Health& own, const Health* above) {
                  order.push_back(entity);
                  if (above != nullptr) own.points += above->points;
                });
  EXPECT_EQ(order, (Entities{fleet, ship, turret, barrel, hull}));
  EXPECT_EQ(world.get<Health>(hull).points, 4);
}

TEST_F(Hierarchy, MayBeChangedDuringATopDownVisit) {
  set_parent(world, hull, barrel);
  int visits = 0;
  each_top_down(world.query<const Health>(), [&](const Health&) {
    if (++visits != 2) return;
    world.destroy(barrel);
    world.spawn_many(5000, Health{});
  });
  EXPECT_EQ(visits, 2);
}

TEST(Teardown, LeavesTheHierarchyWholeForDestructorsThatReadIt) {
  std::string log;
  {
    World world;
    const Entity root = world.spawn();
    for (int i = 0; i < 3; ++i) {
      const auto count = [&, root](void*) { log += std::to_string(children(world, root).size()); };
      set_parent(world, world.spawn(std::shared_ptr<void>(nullptr, count)), root);
    }
  }
  EXPECT_EQ(log, "210");
}

TEST(Chain, OfAHundredThousandIsWalkedAndDestroyedWithoutRecursion) {
  World world({.checks = false});
  const Entities all = world.spawn_many(100'000, Health{0});
  for (std::size_t i = 1; i < all.size(); ++i) set_parent(world, all[i - 1], all[i]);
  each_top_down(world.query<Health, Via<ChildOf, const Health>>(),
                [](Health& own, const Health& above) { own.points = above.points + 1; });
  EXPECT_EQ(world.get<Health>(all[0]).points, 99'999);
  EXPECT_EQ(subtree(world, all.back()).size(), all.size());
  EXPECT_REFUSED(set_parent(world, all.back(), all[0]), "descendant");
  world.destroy(all.back());
  EXPECT_EQ(world.size(), 0U);
}

TEST(SortedVisit, GoesByKeyThenIndexWithNaNLastAndSkipsWhatHasGone) {
  World world;
  Entities all;
  for (const float y : {3.F, -std::numeric_limits<float>::quiet_NaN(), 1.F, 3.F, 2.F, 0.F}) {
    all.push_back(world.spawn(Position{0, y}));
  }
  const Position* const before = &world.get<Position>(all[0]);
  Entities order;
  each_sorted(
      world.query<Position>(), [](const Position& place) { return place.y; },
      [&](Entity entity, Position& place) {
        order.push_back(entity);
        place.y = 9;
        world.destroy(all[4]);
      });
  EXPECT_EQ(order, (Entities{all[5], all[2], all[0], all[3], all[1]}));
  EXPECT_EQ(&world.get<Position>(all[0]), before);
}

}  // namespace
