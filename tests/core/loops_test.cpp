#include <functional>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Commands;
using inlay::Entity;
using inlay::With;
using inlay::Without;
using inlay::World;

/// components_test.cpp has a type that prints the same name.
struct Private {
  int value;
};

void heal(Health& health) { ++health.points; }

TEST(Each, ReadsItsTermsFromTheCallbacksParameters) {
  World world;
  const Entity mover = world.spawn(Position{1, 2}, Velocity{3, 4});
  const Entity rock = world.spawn(Position{5, 6}, Health{1}, Frozen{});
  world.each([](Position& place, Velocity speed) { place.x += speed.x; });
  world.each(heal);
  world.each(std::function<void(Health&)>(heal));
  world.each([step = 0](const Frozen&, Health& health) mutable { health.points += ++step; });
  Entities visited;
  world.each([&](Entity entity, const Position&, Health* health, const Frozen* frozen) {
    visited.push_back(entity);
    EXPECT_EQ(health, world.try_get<Health>(entity));
    EXPECT_EQ(frozen != nullptr, entity == rock);
  });
  EXPECT_EQ(visited, (Entities{mover, rock}));
  EXPECT_EQ(world.get<Position>(mover), (Position{4, 2}));
  EXPECT_EQ(world.get<Health>(rock).points, 4);
}

TEST(Query, FiltersByWithAndWithout) {
  World world;
  const Entity wanted = world.spawn(Health{}, Player{}, Big{});
  world.spawn(Health{}, Player{}, Big{}, Frozen{});
  world.spawn(Health{}, Player{}, Big{}, Rare{});
  const Entity plain = world.spawn(Health{}, Player{});
  const Entity empty = world.spawn();
  EXPECT_EQ((world.query<Health, With<Player, Big>, Without<Frozen, Rare>>().single()), wanted);
  EXPECT_EQ(world.query<Without<Big>>().entities(), (Entities{plain, empty}));
  EXPECT_EQ(world.query<const Score*>().count(), 5U);
  EXPECT_EQ(world.query<>().count(), 5U);
}

TEST(Query, TakesGenericCallbacksAndAnyNumberOfTerms) {
  World world;
  world.spawn('\1', short{2}, 3, 4L, 5LL, 6U, 7UL, 8.0F, 9.0, 10.0L);
  long double sum = 0;
  world
      .query<char, short, int, long, long long, unsigned, unsigned long, float, double,
             const long double>()
      .each([&](auto&... values) { sum = (static_cast<long double>(values) + ...); });
  world.query<int>().each([&](auto entity, auto& value) { sum += world.alive(entity) * value; });
  EXPECT_EQ(sum, 58);
}

TEST(Query, ThatIsKeptStaysCurrentEvenForTypesNotYetSeen) {
  World world;
  const auto query = world.query<Health, Without<Frozen>>();
  EXPECT_TRUE(query.empty());
  const Entities all = spawn_numbered(world, 5000);
  const inlay::Snapshot snapshot = world.snapshot();
  world.set(all[4999], Frozen{});
  EXPECT_EQ(query.count(), 4999U);
  world.clear();
  EXPECT_TRUE(query.empty());
  world.restore(snapshot);
  EXPECT_EQ(query.entities(), all);
}

TEST(Query, FindsScatteredMatchesAcrossPagesAndGroupsOfPages) {
  World world;
  const Entities all = world.spawn_many(270'000, Player{});
  Entities marked;
  for (const std::size_t index : {0U, 63U, 64U, 4095U, 4096U, 262'143U, 262'144U, 269'999U}) {
    world.set(marked.emplace_back(all[index]), Rare{});
  }
  EXPECT_EQ((world.query<With<Player>, Rare>().entities()), marked);
  EXPECT_EQ(world.query<Without<Rare>>().count(), all.size() - marked.size());
}

TEST(Query, SingleInsistsOnExactlyOneMatch) {
  World world;
  EXPECT_REFUSED(world.query<Health>().single(), "single", "Health");
  const Entity only = world.spawn(Health{});
  EXPECT_EQ(world.query<Health>().single(), only);
  world.spawn(Health{}, Frozen{});
  EXPECT_REFUSED(world.query<Health>().single(), "single", "Health", "2");
}

TEST(Query, LooksUpOnlyEntitiesThatMatch) {
  World world;
  const Entity match = world.spawn(Health{1});
  const Entity frozen = world.spawn(Health{2}, Frozen{});
  const auto query = world.query<Health, const Score*, Without<Frozen>>();
  ++query.edit<Health>(match).points;
  EXPECT_EQ(query.get<Health>(match).points, 2);
  EXPECT_TRUE(query.contains(match));
  EXPECT_FALSE(query.contains(frozen) || query.try_get<Health>(frozen) ||
               query.try_edit<Health>(frozen) || query.try_get<Score>(match));
  EXPECT_REFUSED(query.get<Health>(frozen), "get<Health>", to_string(frozen), "Frozen", "try_get");
  EXPECT_REFUSED(query.get<Score>(match), "get<Score>", to_string(match), "try_get");
  world.disable(match);
  EXPECT_REFUSED(query.edit<Health>(match), "edit<Health>", "isabled", "try_edit");
}

TEST(RangeFor, HandsOutReferencesAndEndsItsLoopOnBreak) {
  World world;
  const Entities all = spawn_numbered(world, 100);
  for (auto [entity, health, score] : world.query<Health, const Score*>()) {
    EXPECT_EQ(score, nullptr);
    health.points = -1;
    world.destroy(all[0]);
    if (entity == all[70]) break;
  }
  EXPECT_EQ(world.get<Health>(all[70]).points, -1);
  EXPECT_EQ(world.get<Health>(all[71]).points, 71);
  EXPECT_EQ(world.spawn(Health{}).index(), 0U);
}

TEST(RangeFor, IteratorsMayBeMovedAndMayEndInAnyOrder) {
  for (const int count : {10, 10'000}) {
    World world;
    const Entities all = spawn_numbered(world, count);
    const auto query = world.query<const Health>();
    auto first = std::make_unique<decltype(query.begin())>(query.begin());
    auto second = query.begin();
    auto moved = std::move(++*first);
    first.reset();
    int rest = 0;
    for (; moved != query.end(); ++moved) ++rest;
    EXPECT_EQ(rest, count - 1);
    EXPECT_REFUSED(world.clear(), "loop");
    for (rest = 0; second != query.end(); ++second) ++rest;
    EXPECT_EQ(rest, count);
    world.clear();
  }
}

TEST(EachBlock, HandsOutAlignedArraysAndTheMaskOfMatches) {
  World world;
  const Entities all = spawn_numbered(world, 70);
  world.set(all[1], Frozen{});
  std::vector<std::uint64_t> masks;
  const auto query = world.query<Health, Without<Frozen>>();
  query.each_block([&](std::uint64_t mask, const Entity* entities, Health* healths) {
    masks.push_back(mask);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(healths) % 64, 0U);
    EXPECT_EQ(&world.get<Health>(entities[5]), healths + 5);
    for (int slot = 0; slot < 64; ++slot) {
      healths[slot].points = (mask >> slot & 1) != 0 ? -1 : healths[slot].points;
    }
  });
  EXPECT_EQ(masks, (std::vector<std::uint64_t>{~std::uint64_t{2}, 63}));
  EXPECT_EQ(world.get<Health>(all[1]).points, 1);
  EXPECT_EQ(world.get<Health>(all[69]).points, -1);
}

using LoopBody = std::function<void(Entity)>;

/// Runs a test with each way of writing a loop over the entities that have Health.
class Loop : public testing::TestWithParam<bool> {
 protected:
  Entities visit(const LoopBody& body) {
    Entities visited;
    const auto query = world.query<const Health>();
    if (GetParam()) {
      query.each([&](Entity entity, const Health&) { body(visited.emplace_back(entity)); });
    } else {
      for (auto [entity, health] : query) body(visited.emplace_back(entity));
    }
    return visited;
  }

  World world;
  Entities all = spawn_numbered(world, 200);
};
INSTANTIATE_TEST_SUITE_P(, Loop, testing::Bool(),
                         [](const auto& way) { return way.param ? "Each" : "RangeFor"; });

TEST_P(Loop, VisitsNeitherAnEntityDestroyedAheadNorOneSpawnedSince) {
  const Entities visited = visit([&](Entity entity) {
    if (entity != all[10]) return;
    for (const std::size_t ahead : {11U, 150U}) {
      world.destroy(all[ahead]);
      world.spawn(Health{});
    }
  });
  all.erase(all.begin() + 150);
  all.erase(all.begin() + 11);
  EXPECT_EQ(visited, all);
}

TEST_P(Loop, ReusesNoFreedSlotUntilItEnds) {
  const Entities visited = visit([&](Entity entity) {
    world.destroy(entity);
    for (int i = 0; i < 4; ++i) EXPECT_GE(world.spawn(Health{}).index(), 200U);
    EXPECT_GE(world.spawn(Position{}).index(), 200U);
  });
  EXPECT_EQ(visited, all);
  EXPECT_LT(world.spawn(Health{}).index(), 200U);
}

TEST_P(Loop, HoldsFreedSlotsUntilTheOutermostLoopEnds) {
  visit([&](Entity outer) {
    if (outer != all[0]) return;
    visit([&](Entity) { world.destroy(all[5]); });
    EXPECT_EQ(world.spawn(Health{}).index(), 200U);
  });
  EXPECT_EQ(world.spawn(Health{}).index(), 5U);
}

TEST_P(Loop, VisitsThoseThatMatchedAtTheStartAndMatchWhenReached) {
  world.remove<Health>(all[20]);
  const Entities visited = visit([&](Entity entity) {
    if (entity == all[1]) {
      world.set(all[20], Health{});
      world.remove<Health>(all[30]);
      world.remove<Health>(all[40]);
      world.disable(all[50]);
    }
    if (entity == all[35]) {
      world.set(all[30], Health{});
      world.set(all[40], Health{});
    }
  });
  for (const int skipped : {50, 30, 20}) all.erase(all.begin() + skipped);
  EXPECT_EQ(visited, all);
}

TEST_P(Loop, SurvivesTheWorldGrowingAndItsColumnsEmptying) {
  const Entities visited = visit([&](Entity entity) {
    if (entity != all[3]) return;
    world.spawn_many(300'000, Player{});
    for (const Entity each : all) world.remove<Health>(each);
    world.set(all[199], Health{});
  });
  EXPECT_EQ(visited, (Entities{all[0], all[1], all[2], all[3], all[199]}));
}

TEST_P(Loop, RefusesSnapshotRestoreAndClear) {
  const inlay::Snapshot snapshot = world.snapshot();
  EXPECT_REFUSED(visit([&](Entity) { static_cast<void>(world.snapshot()); }), "snapshot", "loop");
  EXPECT_REFUSED(visit([&](Entity) { world.restore(snapshot); }), "restore", "loop");
  EXPECT_REFUSED(visit([&](Entity) { world.clear(); }), "clear", "loop");
  EXPECT_EQ(world.size(), 200U);
}

TEST_P(Loop, ThatThrowsKeepsFinishedChangesAndFreesItsSlots) {
  const auto body = [&](Entity entity) {
    if (entity == all[100]) throw Explosion();
    world.destroy(entity);
  };
  EXPECT_THROW(visit(body), Explosion);
  EXPECT_EQ(world.size(), 100U);
  EXPECT_EQ(world.spawn(Health{}).index(), 64U);
  world.clear();
}

TEST(Each, SeesAnOptionalComponentOfANewTypeThatWasAddedAhead) {
  World world;
  const Entities all = spawn_numbered(world, 3);
  std::vector<int> seen;
  world.each([&](Entity entity, const Health&, const Rare* rare) {
    seen.push_back(rare != nullptr ? rare->points : 0);
    if (entity == all[0]) world.set(all[2], Rare{7});
    if (entity == all[1]) world.set(all[0], Rare{8});
  });
  EXPECT_EQ(seen, (std::vector{0, 0, 7}));
}

TEST(Commands, WaitForApplyAndThenRunInTheOrderGiven) {
  World world;
  const Entity entity = world.spawn(Health{1}, Score{1});
  Commands commands(world);
  commands.remove<Health>(entity);
  commands.set(entity, Health{2});
  commands.set(entity, Score{2});
  commands.remove<Score>(entity);
  commands.emplace<Pinned>(entity, 3);
  commands.set(entity, MoveOnly{std::make_unique<int>(4)});
  commands.enable(entity);
  commands.disable(entity);
  EXPECT_EQ(commands.size(), 8U);
  EXPECT_EQ(world.get<Health>(entity).points, 1);
  commands.apply();
  EXPECT_TRUE(commands.empty());
  EXPECT_EQ(world.get<Health>(entity).points, 2);
  EXPECT_FALSE(world.has<Score>(entity));
  EXPECT_EQ(world.get<Pinned>(entity).points + *world.get<MoveOnly>(entity).value, 7);
  EXPECT_TRUE(world.has<inlay::Disabled>(entity));
}

TEST(Commands, ForAnEntityThatHasDiedAreSkipped) {
  World world;
  const Entity entity = world.spawn(Health{1});
  Commands first(world);
  Commands second(world);
  first.destroy(entity);
  first.spawn(Health{5});
  second.set(entity, Health{2});
  second.emplace<Score>(entity, 2);
  second.remove<Health>(entity);
  second.disable(entity);
  second.enable(entity);
  second.destroy(entity);
  first.apply();
  second.apply();
  EXPECT_EQ((world.get<Health>(world.query<Health, Without<Score>>().single()).points), 5);
}

TEST(Commands, GiveASpawnItsHandleAtApply) {
  World world;
  Commands commands(world);
  Entities born;
  const auto note = [&](World&, Entity entity) { born.push_back(entity); };
  const auto pending = commands.spawn(Health{1}).then(note).then(note);
  const Entity direct = world.spawn(Health{2});
  commands.apply();
  ASSERT_EQ(born.size(), 2U);
  EXPECT_EQ(born[1].index(), direct.index() + 1);
  EXPECT_EQ(world.get<Health>(born[0]).points, 1);
  EXPECT_REFUSED(pending.then(note), "then");
}

TEST(Commands, MayAddCommandsAndCallApplyWhileTheyAreApplied) {
  World world;
  Commands commands(world);
  std::string log;
  commands.run([&](World&) {
    for (int i = 0; i < 5000; ++i) commands.spawn(Big{i});
    commands.run([&](World&) { log += 'c'; });
    log += 'a';
  });
  commands.run([&, text = std::string(50, 'b')](World&) {
    log += text[0];
    commands.apply();
    log += text[49];
  });
  commands.apply();
  EXPECT_EQ(log, "abcb");
  EXPECT_EQ(world.size(), 5000U);
}

TEST(Commands, AfterOneThatThrowsAreDropped) {
  const Census census;
  World world;
  Commands commands(world);
  commands.spawn(Health{});
  commands.run([kept = census.owner()](World&) { throw Explosion(); });
  commands.spawn(census.owner());
  EXPECT_THROW(commands.apply(), Explosion);
  EXPECT_EQ(census.living(), 0);
  commands.spawn(Health{});
  commands.apply();
  EXPECT_EQ(world.size(), 2U);
}

TEST(Commands, AreDiscardedByDestructionDiscardClearAndRestore) {
  const Census census;
  World world;
  const inlay::Snapshot empty = world.snapshot();
  Commands(world).spawn(census.owner());
  Commands commands(world);
  const std::function<void()> ways[] = {[&] { commands.discard(); }, [&] { world.clear(); },
                                        [&] { world.restore(empty); }};
  for (const auto& drop : ways) {
    commands.spawn(census.owner());
    drop();
    EXPECT_TRUE(commands.empty());
    commands.spawn(Health{});
    commands.apply();
    EXPECT_EQ(world.query<Owner>().count(), 0U);
    EXPECT_EQ(world.query<Health>().count(), 1U);
    EXPECT_EQ(census.living(), 0);
  }
}

TEST(Commands, AfterOneThatClearsTheWorldAreDiscarded) {
  World world;
  Commands commands(world);
  commands.run([](World& same) { same.clear(); });
  commands.spawn(Health{});
  commands.apply();
  EXPECT_EQ(world.size(), 0U);
}

}  // namespace

inlay::Entity spawn_other_private(inlay::World& world) { return world.spawn(Private{2}); }
