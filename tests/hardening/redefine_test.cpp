// What follows a world must carry on when one of its types is redefined.

#include <inlay/history.hpp>
#include <inlay/inlay.hpp>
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

}  // namespace
