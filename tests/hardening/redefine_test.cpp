// What follows a world must carry on when one of its types is redefined.

#include <inlay/history.hpp>
#include <inlay/inlay.hpp>
#include <inlay/io.hpp>
#include <inlay/sql.hpp>

#include <gtest/gtest.h>

namespace {

namespace dynamic = inlay::dynamic;

TEST(Redefining, LeavesHashersTimelinesSavesAndSqlRight) {
  inlay::Schema schema;
  inlay::World world;
  const inlay::Type& small = **schema.define("Ore", {{"mass", "u8", 3}});
  const std::vector<inlay::Entity> ores = *dynamic::spawn_many(world, 100, {small});
  inlay::Hasher hasher(world, schema);
  inlay::Timeline timeline(world);
  inlay::Sql sql(world, schema);
  const std::uint64_t before = hasher.hash();
  EXPECT_EQ(sql.run("SELECT sum(mass) FROM Ore")->rows[0][0], 300);

  dynamic::redefine(world, schema, "Ore", {{"kind", "string", "tin"}, {"mass", "i64"}}).value();
  const std::uint64_t after = hasher.hash();
  EXPECT_NE(after, before);
  EXPECT_EQ(after, inlay::hash(world, schema));
  EXPECT_EQ(sql.run("SELECT sum(mass) FROM Ore WHERE kind = 'tin'")->rows[0][0], 300);
  inlay::World loaded;
  inlay::load_bytes(loaded, schema, *inlay::save_bytes(world, schema)).value();
  EXPECT_EQ(inlay::hash(loaded, schema), after);

  world.destroy(ores[0]);
  timeline.checkpoint();
  ASSERT_TRUE(timeline.undo());
  EXPECT_EQ(hasher.hash(), after);
}

TEST(Redefining, IsFollowedByAReloadOfBlueprints) {
  inlay::Schema schema;
  inlay::World world;
  schema.define("Ore", {{"mass", "u8", 3}}).value();
  inlay::Blueprints blueprints(schema);
  blueprints.add_text(R"([{"name": "rock", "components": {"Ore": {}}}])").value();
  for (const char* type : {"u8", "f64"}) {
    const inlay::Type& ore = **dynamic::redefine(world, schema, "Ore", {{"mass", type, 7}});
    EXPECT_TRUE(*blueprints.reload());
    EXPECT_FALSE(*blueprints.reload());
    const inlay::Entity rock = blueprints.spawn(world, "rock");
    EXPECT_EQ(dynamic::get(world, rock, ore).to_value()["mass"].as<int>(), 7);
  }
}

TEST(Redefining, FollowsTheRenameOfAFieldAndRefusesThatOfAType) {
  inlay::Schema schema;
  inlay::World world;
  const inlay::Entity rock = *dynamic::spawn(world, {**schema.define("Ore", {{"mass", "u8", 3}})});
  inlay::Upgrades(schema).rename("Ore.mass", "weight").rename("Ore", "Mineral");
  const inlay::Type& ore = **dynamic::redefine(world, schema, "Ore", {{"weight", "i32"}});
  EXPECT_EQ(dynamic::get(world, rock, ore).to_value()["weight"], 3);
  EXPECT_FALSE(dynamic::redefine(world, schema, "Mineral", {{"weight", "i32"}}));
}

}  // namespace
