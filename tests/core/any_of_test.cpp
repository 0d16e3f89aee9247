#include <gtest/gtest.h>

#include "core/components.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace {

using inlay::AnyOf;
using inlay::Entity;
using inlay::With;
using inlay::Without;
using inlay::World;

/// Checks each way of asking against `wanted`, which looks at one entity.
template <class... Terms, class Wanted>
void require_matches(World& world, const Entities& all, Wanted wanted) {
  Entities expected;
  const auto query = world.query<Terms...>();
  for (const Entity entity : all) {
    const bool matches =
        world.alive(entity) && !world.has<inlay::Disabled>(entity) && wanted(entity);
    REQUIRE(query.contains(entity) == matches);
    if (matches) expected.push_back(entity);
  }
  Entities by_each;
  query.each([&](Entity entity, auto&&...) { by_each.push_back(entity); });
  Entities by_handles;
  for (const Entity entity : query.handles()) by_handles.push_back(entity);
  REQUIRE(by_each == expected && by_handles == expected && query.entities() == expected);
  REQUIRE(query.count() == expected.size() && query.empty() == expected.empty());
}

void change_some(World& world, const Entities& all, support::Tape& tape) {
  const std::size_t first = tape.below(all.size());
  const std::size_t step = 1 + tape.below(70);
  const std::uint32_t change = tape.below(8);
  for (std::size_t i = first, left = 1 + tape.below(40); i < all.size() && left-- > 0; i += step) {
    if (!world.alive(all[i])) continue;
    if (change == 0) world.set(all[i], Score{});
    if (change == 1) world.set(all[i], Frozen{});
    if (change == 2) world.set(all[i], Rare{});
    if (change == 3) world.remove<Score, Rare>(all[i]);
    if (change == 4) world.remove<Frozen, Health>(all[i]);
    if (change == 5) world.destroy(all[i]);
    if (change == 6) world.disable(all[i]);
  }
}

TEST(AnyOfTerm, MatchesWhatItsAlternativesDoAsTheWorldChanges) {
  EXPECT_TRUE(support::holds_for_all(16, [](support::Tape& tape) {
    World world;
    const Entities all = world.spawn_many(tape.one_in(20) ? 4200 : 400, Health{});
    while (!tape.ended()) {
      change_some(world, all, tape);
      require_matches<const Score*, AnyOf<Score, Frozen, Player>>(
          world, all, [&](Entity entity) { return world.has_any<Score, Frozen>(entity); });
      require_matches<Health, AnyOf<With<Score, Frozen>, Rare>, AnyOf<Without<Rare>, const Score>>(
          world, all, [&](Entity entity) {
            return world.has<Health>(entity) &&
                   (world.has<Score, Frozen>(entity) || world.has<Rare>(entity)) &&
                   (!world.has<Rare>(entity) || world.has<Score>(entity));
          });
    }
  }));
}

TEST(AnyOfTerm, SkipsAnEntityThatLosesItsLastAlternativeDuringTheLoop) {
  World world;
  const Entities all = world.spawn_many(200, Score{}, Frozen{});
  Entities seen;
  world.query<AnyOf<Score, Frozen>>().each([&](Entity entity) {
    seen.push_back(entity);
    world.remove<Score>(all[1]);
    for (std::size_t i = 2; i < all.size(); ++i) world.remove<Score, Frozen>(all[i]);
  });
  EXPECT_EQ(seen, (Entities{all[0], all[1]}));
}

TEST(AnyOfTerm, FindsDisabledEntitiesIfItNamesDisabled) {
  World world;
  const Entities all = spawn_numbered(world, 3);
  world.disable(all[0]);
  world.set(all[2], Frozen{});
  EXPECT_EQ((world.query<AnyOf<inlay::Disabled, Frozen>>().entities()), (Entities{all[0], all[2]}));
}

TEST(AnyOfTerm, IsNamedInErrors) {
  World world;
  const Entity entity = world.spawn(Health{});
  const auto query = world.query<Health, AnyOf<Score, Frozen>>();
  EXPECT_REFUSED(query.single(), "query<Health, AnyOf<Score, Frozen>>");
  EXPECT_REFUSED(query.get<Health>(entity), "does not match", "AnyOf<Score, Frozen>");
}

}  // namespace
