// Built with optimisation, so that the loops here have both twins.

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>
#include <random>

#include "core/components.hpp"
#include "core/flags.hpp"
#include "support/text.hpp"

namespace {

using inlay::Entity;
using inlay::World;

Position stepped(Position place, Velocity speed) {
  return {place.x * 0.999F + speed.x / 3, place.y < 0 ? -place.y : place.y - speed.y * place.x};
}

/// Expects a loop over full and partial blocks to give the bits that one call at a time gives.
void expect_exact_loop() {
  World world;
  std::vector<std::pair<Entity, Position>> expected;
  for (int i = 0; i < 1000; ++i) {
    const auto value = static_cast<float>(i);
    const Position place{value / 7, 50 - value / 3};
    expected.emplace_back(world.spawn(place, Velocity{1 / (value + 1), value / 1100}), place);
    if (i > 500 && i % 5 == 0) world.remove<Velocity>(expected.back().first);
  }
  Position (*volatile scalar)(Position, Velocity) = stepped;
  for (int round = 0; round < 20; ++round) {
    world.each([](Position& place, const Velocity& speed) { place = stepped(place, speed); });
    for (auto& [entity, place] : expected) {
      if (const auto* speed = world.try_get<Velocity>(entity)) place = scalar(place, *speed);
    }
  }
  for (const auto& [entity, place] : expected) {
    ASSERT_EQ(std::bit_cast<std::uint64_t>(world.get<Position>(entity)),
              std::bit_cast<std::uint64_t>(place));
  }
}

void ask_for_path(const char* name) {
#ifdef _WIN32
  _putenv_s("INLAY_VECTOR_PATH", name);
#else
  setenv("INLAY_VECTOR_PATH", name, 1);
#endif
}

TEST(VectorPaths, GiveTheSameBitsAsScalarCode) {
  expect_exact_loop();
  ask_for_path("portable");
  EXPECT_NE(inlay::vector_path(), "avx2");
  expect_exact_loop();
  ask_for_path("");
}

TEST(OptimisedLoop, VisitsEachRunOfANearlyFullBlockAndSeesItsOwnChanges) {
  for (const int hole : {0, 1, 31, 62, 63}) {
    World world;
    const Entities all = world.spawn_many(64, Health{0});
    for (const int slot : {hole, 10, 11}) world.destroy(all[static_cast<std::size_t>(slot)]);
    world.each([](Health& health) { ++health.points; });
    world.each([&](inlay::Entity entity, Health& health) {
      if (entity == all[20]) world.disable(all[21]);
      health.points += 2;
    });
    for (const inlay::Entity entity : all) {
      if (!world.alive(entity)) continue;
      EXPECT_EQ(world.get<Health>(entity).points, entity == all[21] ? 1 : 3) << entity;
    }
  }
}

#ifdef __cpp_lib_to_chars
TEST(ReadReal, AgreesWithFromChars) {
  for (const char* text : {"0.1", "-0", ".5", "5.", "1e-45", "1e-60", "1e39", "inf", "-Infinity",
                           "+1", " 1", "1 ", "0x10", "1,5", "1e", "", "-"}) {
    float number = 0;
    const bool is_read = inlay::detail::parse_float(text, number);
    EXPECT_EQ(is_read ? std::optional(number) : std::nullopt,
              inlay::detail::parse_whole<float>(text))
        << text;
  }
}
#endif

TEST(OptimisedLoop, StillSeesItsOwnChangesInAFullBlock) {
  World world;
  const Entities all = spawn_numbered(world, 128);
  int sum = 0;
  world.each([&](const Health& health) {
    sum += health.points;
    world.remove<Health>(all[static_cast<std::size_t>(health.points) + 1]);
  });
  EXPECT_EQ(sum, 63 * 64);
}

TEST(Flags, AreGatheredAlikeByBothTwins) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 1000; ++round) {
    const std::uint64_t word = random();
    bool flags[64];
    for (std::uint32_t i = 0; i < 64; ++i) flags[i] = (word >> i & 1) != 0;
    ASSERT_EQ(inlay::detail::gather_flags(flags), word);
    ASSERT_EQ(inlay::detail::gather_flags_portable(flags), word);
  }
}

}  // namespace
