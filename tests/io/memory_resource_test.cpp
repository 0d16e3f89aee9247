#include "io/town.hpp"
#include "support/counting_memory.hpp"

namespace {

TEST(LoadingIntoAMemoryResource, PutsTheValuesThereWithOrWithoutAConversion) {
  inlay::Schema schema;
  schema.add<Health>();
  inlay::Schema newer;
  newer.add<Health>();
  inlay::Upgrades(newer).migrate(1, [](inlay::Migration&) {});
  inlay::World original;
  const inlay::Entity entity = original.spawn(Health{});
  original.set_resource(Health{});
  const std::string bytes = inlay::save_bytes(original, schema).value();

  support::CountingMemory memory;
  for (const inlay::Schema* types : {&schema, &newer}) {
    inlay::World world({.memory = &memory});
    inlay::load_bytes(world, *types, bytes).value();
    EXPECT_TRUE(memory.holds(&world.get<Health>(entity)));
    EXPECT_TRUE(memory.holds(&world.resource<Health>()));
  }
  EXPECT_EQ(memory.bytes(), 0U);
}

}  // namespace
