#include "reflect/types.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

struct Crew {
  Entity captain;
  std::map<Entity, Entity> mentors;
  std::variant<int, std::optional<Entity>> cook;
  game::Tree family;
};

class Clone : public testing::Test {
 protected:
  Clone() {
    schema.add<Crew>();
    set_parent(world, ship, port);
    set_parent(world, second, ship);
    set_parent(world, first, ship);
    world.set(ship, Crew{first, {{first, second}, {port, ship}}, second, {{{{}, ship}}, port}});
    link(world, first, second, Likes{"loyal"});
    link(world, first, port, Likes{"home"});
    inlay::link<Targets>(world, port, ship);
  }

  inlay::Schema schema = game::make_schema();
  World world;
  Entity port = world.build("port").with(Position{}).spawn();
  Entity ship = world.build("ship").with(Health{5}).with(Mesh{}).with<Player>().spawn();
  Entity first = world.spawn(Health{1});
  Entity second = world.spawn(Health{2});
};

TEST_F(Clone, PointsHandlesInsideTheSubtreeAtTheCopiesAndKeepsTheRest) {
  world.disable(second);
  const Entity copy = clone(world, schema, ship);
  const inlay::EntityList kids = children(world, copy);
  ASSERT_EQ(kids.size(), 2U);
  const Crew& crew = world.get<Crew>(copy);
  EXPECT_EQ(crew.captain, kids[1]);
  EXPECT_EQ(crew.mentors, (std::map<Entity, Entity>{{kids[1], kids[0]}, {port, copy}}));
  EXPECT_EQ(std::get<1>(crew.cook), kids[0]);
  EXPECT_TRUE(crew.family.owner == port && crew.family.branches.at(0).owner == copy);
  EXPECT_EQ(world.get<Crew>(ship).captain, first);

  EXPECT_EQ(list(children(world, port)), (Entities{ship, copy}));
  EXPECT_EQ(list(inlay::targets<Likes>(world, kids[1])), (Entities{kids[0], port}));
  EXPECT_EQ(inlay::find_link<Likes>(world, kids[1], kids[0])->why, "loyal");
  EXPECT_TRUE(inlay::sources<Targets>(world, copy).empty());
  EXPECT_EQ(world.name(copy), "ship");
  EXPECT_EQ(world.kind(copy), world.kind(ship));
  EXPECT_TRUE(world.has<Player>(copy) && !world.has<Mesh>(copy) &&
              world.has<inlay::Disabled>(kids[0]));
}

TEST_F(Clone, IntoAnotherWorldLeavesOutAllThatPointsOutside) {
  World other;
  other.spawn_many(3, Score{});
  const Entity copy = clone(world, schema, ship, other);
  world.clear();
  const Crew& crew = other.get<Crew>(copy);
  EXPECT_EQ(other.get<Health>(crew.captain).points, 1);
  EXPECT_FALSE(crew.family.owner || parent(other, copy));
  EXPECT_EQ(inlay::targets<Likes>(other, crew.captain).size(), 1U);
}

TEST_F(Clone, OfOneEntityLeavesItsChildrenOut) {
  const Entity copy = clone_all(world, schema, {&ship, 1}, world)[0];
  EXPECT_EQ(child_count(world, copy), 0U);
  EXPECT_EQ(world.get<Crew>(copy).captain, first);
}

TEST_F(Clone, RunsObserversOnceEverythingIsInPlace) {
  int spawns = 0;
  world.on_spawn([&](World&, Entity) { ++spawns; });
  world.on_add<Crew>([&](World& same, Entity entity) {
    EXPECT_EQ(parent(same, same.get<Crew>(entity).captain), entity);
    spawns += 10;
  });
  clone(world, schema, ship);
  EXPECT_EQ(spawns, 13);
}

TEST_F(Clone, ThatIsRefusedOrThrowsLeavesNothingBehind) {
  world.set(first, Score{});
  EXPECT_REFUSED(clone(world, schema, ship), "Score", "not in the schema");
  world.remove<Score>(first);
  link(world, first, port, DockedAt{});
  EXPECT_REFUSED(clone(world, schema, ship), "a DockedAt,");
  inlay::unlink<DockedAt>(world, first);
  world.set(first, MoveOnly{});
  EXPECT_REFUSED(clone(world, schema, ship), "MoveOnly", "cannot be copied");
  world.remove<MoveOnly>(first);
  EXPECT_REFUSED(clone(world, schema, Entity{}), "null");
  EXPECT_REFUSED(clone_all(world, schema, Entities{ship, ship}, world), "twice");

  int fuse = 0;
  schema.add<Bomb>("Bomb").as<int>([](const Bomb&) { return 0; }, [&](int) { return Bomb(fuse); });
  world.emplace<Bomb>(first, fuse);
  EXPECT_THROW(clone(world, schema, ship), Explosion);
  EXPECT_EQ(world.size(), 4U);
  EXPECT_EQ(child_count(world, port), 1U);
}

TEST_F(Clone, OfAChainOfAHundredThousandNeedsNoRecursion) {
  const Entities chain = world.spawn_many(100'000, Frozen{});
  for (std::size_t i = 1; i < chain.size(); ++i) set_parent(world, chain[i], chain[i - 1]);
  EXPECT_EQ(subtree(world, clone(world, schema, chain[0])).size(), chain.size());
}

TEST_F(Clone, ItsOriginalPrintsReadably) {
  world.remove<Crew>(ship);
  link(world, ship, port, Likes{"cheap"});
  EXPECT_EQ(to_string(world, schema, ship),
            "entity 64v1 \"ship\"\n"
            "  parent: 0v1 \"port\"\n"
            "  children: 2\n"
            "  Life {points: 5}\n"
            "  Likes -> 0v1 \"port\" {why: \"cheap\"}\n"
            "  Mesh (not in the schema)\n"
            "  Player");
  world.destroy(ship);
  EXPECT_EQ(to_string(world, schema, ship), "entity 64v1 is dead");
}

}  // namespace
