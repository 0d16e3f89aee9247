// Which blocks get arrays and which are pooled, and what must work the same in both.

#include <gtest/gtest.h>

#include <cstdint>

#include "core/components.hpp"
#include "core/internal/columns.hpp"

namespace {

using inlay::Entity;
using inlay::World;

template <class T>
inlay::detail::ColumnView::Forms forms_of(const World& world) {
  return inlay::detail::find_column(world, inlay::detail::type_info<T>).forms();
}

/// Gives every `stride`th entity a T, and returns those.
template <class T>
Entities give_every(World& world, const Entities& all, std::size_t stride, const T& value) {
  Entities holders;
  for (std::size_t i = 0; i < all.size(); i += stride)
    world.set(holders.emplace_back(all[i]), value);
  return holders;
}

TEST(Forms, PoolAScatteredTypeThroughRestoresToo) {
  World world;
  const Entities all = spawn_numbered(world, 6400);
  give_every(world, all, 32, Score{1});
  give_every(world, all, 32, std::string("text"));
  World copy;
  copy.restore(world.snapshot());
  for (const World* each : {&world, &copy}) {
    EXPECT_EQ(forms_of<Score>(*each).pooled_blocks, 100U);
    EXPECT_EQ(forms_of<std::string>(*each).pooled_blocks, 100U);
    EXPECT_EQ(forms_of<Health>(*each).arrays, 100U);
  }
}

TEST(Forms, GiveArraysToATypeThatIsAddedAfterEachSpawn) {
  World world;
  for (int i = 0; i < 6400; ++i) {
    const Entity entity = i % 2 == 0 ? world.spawn(Frozen{}) : world.spawn(Player{});
    world.set(entity, Position{});
  }
  EXPECT_LE(forms_of<Position>(world).pooled_blocks, 2U);
}

TEST(Forms, GiveAnArrayToATypeOfTheKindHoweverFewHaveIt) {
  World world;
  give_every(world, spawn_numbered(world, 6400), 64, Score{1});
  const Entity lone = world.spawn(Score{2});
  const inlay::Snapshot snapshot = world.snapshot();
  EXPECT_EQ(forms_of<Score>(world).arrays, 1U);
  world.destroy(lone);
  world.set(world.spawn(), Score{3});
  EXPECT_EQ(forms_of<Score>(world).arrays, 0U);
  world.restore(snapshot);
  EXPECT_EQ(forms_of<Score>(world).arrays, 1U);
  EXPECT_EQ(world.get<Score>(lone).points, 2);
}

TEST(Forms, TurnACrowdedBlockIntoAnArrayAsItsValuesAreReplacedAndMoveNone) {
  World world;
  const Entities all = spawn_numbered(world, 640);
  for (std::size_t i = 0; i < all.size(); ++i) world.set(all[i * 67 % all.size()], Score{1});
  ASSERT_EQ(forms_of<Score>(world).pooled_blocks, 10U);
  std::vector<const Score*> places;
  for (const Entity entity : all) {
    world.remove<Score>(entity);
    places.push_back(&world.emplace<Score>(entity, world.get<Health>(entity).points));
    world.each([](const Score&) {});
  }
  EXPECT_EQ(forms_of<Score>(world).arrays, 10U);
  std::size_t visits = 0;
  world.each([&](const Health& health, const Score& score) {
    EXPECT_EQ(&score, places[visits++]);
    EXPECT_EQ(score.points, health.points);
  });
  EXPECT_EQ(visits, all.size());
}

TEST(EachBlock, CopiesAPooledBlockInAndOutAndLosesNoOtherChange) {
  World world;
  const Entities holders = give_every(world, spawn_numbered(world, 640), 16, Position{1, 1});
  ASSERT_EQ(forms_of<Position>(world).arrays, 0U);
  int calls = 0;
  const auto query = world.query<Position>();
  const auto visit = [&](std::uint64_t mask, const Entity* entities, Position* places) {
    EXPECT_EQ(mask, 0x0001'0001'0001'0001U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(places) % 64, 0U);
    for (int slot = 0; slot < 64; slot += 16) places[slot].x += 1;
    world.edit<Position>(entities[0]).y = 7;
    world.destroy(entities[48]);
    if (++calls == 10) throw Explosion();
  };
  EXPECT_THROW(query.each_block(visit), Explosion);
  for (std::size_t i = 0; i < holders.size(); ++i) {
    if (i % 4 == 3) continue;
    EXPECT_EQ(world.get<Position>(holders[i]), (Position{2, i % 4 == 0 ? 7.0F : 1.0F}));
  }
  EXPECT_EQ(query.count(), 30U);
}

struct Labelled {
  std::string text;
};

TEST(EachBlock, HandsOutTheValuesThemselvesOfATypeThatItCannotCopy) {
  const auto count_calls = [](World& world) {
    int calls = 0;
    world.query<Labelled>().each_block(
        [&](std::uint64_t mask, const Entity* entities, Labelled* labels) {
          ++calls;
          for (const std::uint32_t slot : inlay::detail::SetBits(mask)) {
            EXPECT_EQ(&labels[slot], &world.get<Labelled>(entities[slot]));
          }
        });
    return calls;
  };
  World world;
  give_every(world, spawn_numbered(world, 640), 16, Labelled{"text"});
  EXPECT_EQ(count_calls(world), 10);

  // As if the world had met the type before a plugin with the loop was loaded.
  inlay::detail::wants_arrays<Labelled> = false;
  World earlier;
  give_every(earlier, spawn_numbered(earlier, 640), 16, Labelled{"text"});
  inlay::detail::wants_arrays<Labelled> = true;
  EXPECT_EQ(count_calls(earlier), 40);
}

TEST(KeptMatches, FollowAValueThatIsReplacedUnderTheSameMask) {
  for (const std::size_t stride : {16U, 640U}) {
    World world;
    const Entities all = spawn_numbered(world, 640);
    const Entities holders = give_every(world, all, stride, Score{1});
    const auto total = [&] {
      int sum = 0;
      world.each([&](const Health&, const Score& score) { sum += score.points; });
      return sum;
    };
    const int before = total() + total() + total();
    // The second takes the first's place in the pool, so the first comes back at another.
    world.remove<Score>(holders[0]);
    const Entity other = world.spawn();
    world.set(other, Score{100});
    world.set(holders[0], Score{2});
    EXPECT_EQ(total(), before / 3 + 1);
  }
}

TEST(KeptMatches, ServeLoopsOverOneQueryThatAreNestedDeeplyOrInterleaved) {
  World world;
  const Entities holders = give_every(world, spawn_numbered(world, 640), 128, Score{1});
  const auto query = world.query<const Score>();
  int visits = 0;
  const auto descend = [&](const auto& self, int depth) -> void {
    bool first = true;
    query.each([&](const Score&) {
      ++visits;
      if (std::exchange(first, false) && depth > 1) self(self, depth - 1);
    });
  };
  descend(descend, 50);
  EXPECT_EQ(visits, 50 * 5);

  auto ahead = query.begin();
  auto behind = query.begin();
  ++ahead, ++ahead;
  world.destroy(holders[1]);
  EXPECT_EQ(std::get<Entity>(*++ahead), holders[3]);
  EXPECT_EQ(std::get<Entity>(*++behind), holders[2]);
}

}  // namespace
