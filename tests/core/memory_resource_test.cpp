#include <gtest/gtest.h>

#include <optional>

#include "core/components.hpp"
#include "support/counting_memory.hpp"

namespace {

using inlay::Entity;
using inlay::World;

TEST(MemoryResource, HoldsComponentsResourcesAndSnapshotsAndGetsAllOfItBack) {
  struct alignas(256) Wide {
    int value = 0;
  };
  support::CountingMemory memory;
  inlay::Snapshot snapshot;
  std::optional<inlay::Query<Health>> outlives;
  {
    World world({.memory = &memory});
    const Entities all = spawn_numbered(world, 20'000);
    world.set(all[0], Big{});
    world.set(all[1], Score{});
    world.set_resource(Wide{});
    EXPECT_TRUE(memory.holds(&world.get<Health>(all.back())));
    EXPECT_TRUE(memory.holds(&world.get<Big>(all[0])) && memory.holds(&world.get<Score>(all[1])));
    EXPECT_TRUE(memory.holds(&world.resource<Wide>()));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(&world.resource<Wide>()) % 256, 0U);
    const std::size_t live = memory.bytes();
    EXPECT_GT(live, all.size() * (sizeof(Health) + sizeof(std::uint32_t)));
    snapshot = world.snapshot();
    EXPECT_GT(memory.bytes(), live + all.size() * sizeof(Health));
    world.clear();
    const std::size_t before_shrinking = memory.bytes();
    world.shrink_to_fit();
    EXPECT_LT(memory.bytes(), before_shrinking);
    world.restore(snapshot);
    outlives = world.query<Health>();
  }
  World other;
  other.restore(snapshot);
  snapshot = {};
  EXPECT_EQ(memory.bytes(), 0U);
  EXPECT_EQ(other.size(), 20'000U);
}

TEST(MemoryResource, ThatRunsOutLeavesTheWorldWhole) {
  std::vector<std::byte> buffer(std::size_t{1} << 18);
  std::pmr::monotonic_buffer_resource arena(buffer.data(), buffer.size(),
                                            std::pmr::null_memory_resource());
  World world({.memory = &arena});
  const Entities all = spawn_numbered(world, 100);
  EXPECT_THROW(world.spawn_many(100'000, Health{}), std::bad_alloc);
  EXPECT_EQ(world.query<Health>().entities(), all);
}

}  // namespace
