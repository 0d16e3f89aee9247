// Which blocks get arrays and which are pooled, and what must work the same in both.

#include <gtest/gtest.h>

#include <cstdint>

#include "core/components.hpp"
#include "core/internal/columns.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

// Types that no each_block in this program keeps in arrays.
struct Scattered {
  int points;
};
struct Remark {
  std::string text;
};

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
  give_every(world, all, 32, Scattered{1});
  give_every(world, all, 32, Remark{"text"});
  World copy;
  copy.restore(world.snapshot());
  for (const World* each : {&world, &copy}) {
    EXPECT_EQ(forms_of<Scattered>(*each).pooled_blocks, 100U);
    EXPECT_EQ(forms_of<Remark>(*each).pooled_blocks, 100U);
    EXPECT_EQ(forms_of<Health>(*each).arrays, 100U);
  }
}

TEST(Forms, GiveArraysToATypeThatIsAddedAfterEachSpawn) {
  World world;
  for (int i = 0; i < 6400; ++i) {
    const Entity entity = i % 2 == 0 ? world.spawn(Frozen{}) : world.spawn(Player{});
    world.set(entity, Scattered{});
  }
  EXPECT_LE(forms_of<Scattered>(world).pooled_blocks, 2U);
}

TEST(Forms, GiveAnArrayToATypeOfTheKindHoweverFewHaveIt) {
  World world;
  give_every(world, spawn_numbered(world, 6400), 64, Scattered{1});
  const Entity lone = world.spawn(Scattered{2});
  const inlay::Snapshot snapshot = world.snapshot();
  EXPECT_EQ(forms_of<Scattered>(world).arrays, 1U);
  world.destroy(lone);
  world.set(world.spawn(), Scattered{3});
  EXPECT_EQ(forms_of<Scattered>(world).arrays, 0U);
  world.restore(snapshot);
  EXPECT_EQ(forms_of<Scattered>(world).arrays, 1U);
  EXPECT_EQ(world.get<Scattered>(lone).points, 2);
}

TEST(Forms, TurnACrowdedBlockIntoAnArrayAsItsValuesAreReplacedAndMoveNone) {
  World world;
  const Entities all = spawn_numbered(world, 640);
  for (std::size_t i = 0; i < all.size(); ++i) world.set(all[i * 67 % all.size()], Scattered{1});
  ASSERT_EQ(forms_of<Scattered>(world).pooled_blocks, 10U);
  std::vector<const Scattered*> places;
  for (const Entity entity : all) {
    world.remove<Scattered>(entity);
    places.push_back(&world.emplace<Scattered>(entity, world.get<Health>(entity).points));
    world.each([](const Scattered&) {});
  }
  EXPECT_EQ(forms_of<Scattered>(world).arrays, 10U);
  std::size_t visits = 0;
  world.each([&](const Health& health, const Scattered& score) {
    EXPECT_EQ(&score, places[visits++]);
    EXPECT_EQ(score.points, health.points);
  });
  EXPECT_EQ(visits, all.size());
}

/// No each_block that takes the entities may name this.
struct Drift {
  float x, y;
};

TEST(EachBlock, CopiesAPooledBlockInAndOutAndLosesNoOtherChange) {
  World world;
  const Entities holders = give_every(world, spawn_numbered(world, 640), 16, Drift{1, 1});
  ASSERT_EQ(forms_of<Drift>(world).arrays, 0U);
  std::size_t first = 0;
  const auto query = world.query<Drift>();
  const auto visit = [&](std::uint64_t mask, Drift* drifts) {
    EXPECT_EQ(mask, 0x0001'0001'0001'0001U);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(drifts) % 64, 0U);
    for (int slot = 16; slot < 64; slot += 16) drifts[slot].x += 1;
    world.edit<Drift>(holders[first]).x = 7;
    world.destroy(holders[first + 3]);
    if ((first += 4) == holders.size()) throw Explosion();
  };
  EXPECT_THROW(query.each_block(visit), Explosion);
  for (std::size_t i = 0; i < holders.size(); ++i) {
    if (i % 4 == 3) continue;
    EXPECT_EQ(world.get<Drift>(holders[i]).x, i % 4 == 0 ? 7 : 2);
  }
  EXPECT_EQ(query.count(), 30U);

  const auto write_twice = [&](std::uint64_t, Drift* drifts) {
    drifts[16].x = 0;
    world.set(holders[1], Drift{1000, 0});
  };
  EXPECT_REFUSED(query.each_block(write_twice), "each_block", "Drift", "take the entities");
  EXPECT_EQ(world.get<Drift>(holders[1]).x, 1000);
}

TEST(EachBlock, NeverCopiesForACallbackThatTakesTheEntities) {
  struct Timer {
    int left;
  };
  World world;
  const Entities holders = give_every(world, spawn_numbered(world, 640), 40, Timer{1});
  world.query<Timer>().each_block([&](std::uint64_t mask, const Entity* entities, Timer* timers) {
    for (const std::uint32_t slot : inlay::detail::SetBits(mask)) {
      if (--timers[slot].left == 0) world.set(entities[slot], Timer{1000});
      ++timers[slot].left;
    }
  });
  for (const Entity entity : holders) EXPECT_EQ(world.get<Timer>(entity).left, 1001);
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
    const Entities holders = give_every(world, all, stride, Scattered{1});
    const auto total = [&] {
      int sum = 0;
      world.each([&](const Health&, const Scattered& score) { sum += score.points; });
      return sum;
    };
    const int before = total() + total() + total();
    // The second takes the first's place in the pool, so the first comes back at another.
    world.remove<Scattered>(holders[0]);
    const Entity other = world.spawn();
    world.set(other, Scattered{100});
    world.set(holders[0], Scattered{2});
    EXPECT_EQ(total(), before / 3 + 1);
  }
}

TEST(KeptMatches, ServeLoopsOverOneQueryThatAreNestedDeeplyOrInterleaved) {
  World world;
  const Entities holders = give_every(world, spawn_numbered(world, 640), 128, Scattered{1});
  const auto query = world.query<const Scattered>();
  int visits = 0;
  const auto descend = [&](const auto& self, int depth) -> void {
    bool first = true;
    query.each([&](const Scattered&) {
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
