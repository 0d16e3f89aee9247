#include "dynamic/types.hpp"

namespace dynamic_test {
namespace {

using DynamicLinks = Fixture;

TEST_F(DynamicLinks, TheyAreTheTypedLinks) {
  const Entities all = world.spawn_many(4, Frozen{});
  dynamic::link(world, all[0], all[1], {targets, with("priority", 2)}).value();
  EXPECT_EQ(inlay::find_link<Targets>(world, all[0], all[1])->priority, 2);
  const Targets urgent{9};
  dynamic::link(world, all[0], all[2], ConstRef(targets, &urgent)).value();
  EXPECT_EQ(Entities(dynamic::targets(world, all[0], targets)), Entities{all[2]});
  EXPECT_EQ(dynamic::find_link(world, all[0], all[2], targets).as<Targets>().priority, 9);
  EXPECT_FALSE(dynamic::find_link(world, all[0], all[1], targets));

  for (const Entity other : all) dynamic::link(world, all[0], other, likes).value();
  inlay::link<Likes>(world, all[1], all[3]);
  EXPECT_EQ(Entities(dynamic::sources(world, all[3], likes)), (Entities{all[0], all[1]}));
  EXPECT_TRUE(dynamic::unlink(world, all[0], all[1], likes));
  EXPECT_FALSE(dynamic::unlink(world, all[0], all[1], likes));
  EXPECT_EQ(Entities(dynamic::targets(world, all[0], likes)), (Entities{all[0], all[3], all[2]}));
  EXPECT_TRUE(dynamic::unlink(world, all[0], likes));
  EXPECT_FALSE(dynamic::unlink(world, all[0], likes));
  EXPECT_EQ(Entities(inlay::sources<Likes>(world, all[3])), Entities{all[1]});
}

TEST_F(DynamicLinks, MisuseChangesNothing) {
  const Entity ship = world.spawn();
  const Entity wreck = world.spawn();
  world.destroy(wreck);
  EXPECT_REFUSED(dynamic::link(world, ship, wreck, targets), "link<Targets>", "dead");
  EXPECT_REFUSED(dynamic::link(world, ship, ship, mana), "link", "Mana is not a relation");
  EXPECT_REFUSED(dynamic::unlink(world, ship, position), "unlink", "not a relation");
  EXPECT_REFUSED(dynamic::sources(world, ship, position), "sources", "not a relation");
  EXPECT_THAT(why(dynamic::link(world, ship, ship, {targets, with("priority", "x")})),
              HasSubstr("Targets.priority"));
  EXPECT_TRUE(dynamic::targets(world, ship, targets).empty());
  EXPECT_TRUE(dynamic::sources(world, wreck, targets).empty());
  EXPECT_FALSE(dynamic::unlink(world, wreck, ship, targets));
}

}  // namespace
}  // namespace dynamic_test
