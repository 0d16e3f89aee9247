#include <algorithm>
#include <optional>
#include <set>
#include <sstream>
#include <unordered_set>

#include "core/components.hpp"
#include "core/internal/changes.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

std::uint32_t block_of(Entity entity) { return entity.index() / 64; }

TEST(Handle, IsNullByDefaultAndZeroInBits) {
  World world;
  const Entity first = world.spawn();
  EXPECT_FALSE(Entity{});
  EXPECT_EQ(Entity{}.bits(), 0U);
  EXPECT_TRUE(first);
  EXPECT_FALSE(world.alive(Entity{}));
  EXPECT_FALSE(world.destroy(Entity{}));
  EXPECT_EQ(Entity::from_bits(first.bits()), first);
}

TEST(Handle, OrdersHashesAndPrints) {
  const Entity entity = Entity::from_bits(std::uint64_t{3} << 32 | 41);
  const Entity later = Entity::from_bits(std::uint64_t{1} << 32 | 42);
  EXPECT_LT(entity, later);
  EXPECT_EQ((std::unordered_set{entity, later, entity}).size(), 2U);
  std::ostringstream text;
  text << entity << ' ' << Entity{};
  EXPECT_EQ(text.str(), "41v3 null");
}

TEST(Handle, ThatWasNeverIssuedFindsNothing) {
  World world;
  world.spawn(Health{1});
  for (const std::uint64_t bits :
       {0ULL, 1ULL, 63ULL, 4095ULL, 4096ULL, 1ULL << 32 | 1, 2ULL << 32, 0xffffffffULL, ~0ULL}) {
    const Entity forged = Entity::from_bits(bits);
    EXPECT_FALSE(world.alive(forged) || world.has<Health>(forged) || world.destroy(forged) ||
                 world.remove<Health>(forged) || world.try_edit<Health>(forged) ||
                 world.query<>().contains(forged))
        << bits;
    EXPECT_REFUSED(world.set(forged, Health{2}), "set<Health>");
    EXPECT_REFUSED(world.emplace<Health>(forged, 2), "emplace<Health>");
  }
  EXPECT_EQ(world.query<Health>().count(), 1U);
}

TEST(Handle, ThatIsStaleNeverReachesTheSlotsNextEntity) {
  World world;
  const Entity old = world.spawn(Health{1});
  EXPECT_TRUE(world.destroy(old));
  const Entity heir = world.spawn(Health{2});
  ASSERT_EQ(heir.index(), old.index());
  EXPECT_FALSE(world.alive(old) || world.has<Health>(old) || world.try_get<Health>(old) ||
               world.try_edit<Health>(old) || world.remove<Health>(old) || world.destroy(old));
  EXPECT_REFUSED(world.set(old, Health{3}), "set<Health>", to_string(old), "dead");
  EXPECT_REFUSED(world.emplace<Score>(old, 3), "emplace<Score>", to_string(old), "dead");
  EXPECT_REFUSED(world.get<Health>(old), "get<Health>", to_string(old), "dead", "try_get");
  EXPECT_REFUSED(world.edit<Health>(old), "edit<Health>", to_string(old), "dead", "try_edit");
  EXPECT_REFUSED(world.touch<Health>(old), "touch<Health>", to_string(old));
  EXPECT_REFUSED(world.kind(old), "kind", to_string(old));
  EXPECT_REFUSED(world.disable(old), "disable", to_string(old));
  EXPECT_REFUSED(world.enable(old), "enable", to_string(old));
  EXPECT_REFUSED(world.set_name(old, "ghost"), "set_name", to_string(old));
  EXPECT_EQ(world.get<Health>(heir).points, 2);
}

TEST(Handle, StaysDeadThroughClearAndBlockReuse) {
  World world;
  const Entities cleared = world.spawn_many(200, Health{});
  world.clear();
  EXPECT_EQ(world.size(), 0U);
  const Entities destroyed = world.spawn_many(200, Position{});
  for (const Entity entity : destroyed) world.destroy(entity);
  const Entities living = world.spawn_many(200, Frozen{});
  EXPECT_EQ(living.back().index(), cleared.back().index());
  for (std::size_t i = 0; i < 200; ++i) {
    EXPECT_FALSE(world.alive(cleared[i]) || world.alive(destroyed[i]));
  }
}

/// Makes a world whose first block is empty, with `uses_left` generations in its first `slots`.
World worn_world(std::size_t slots, std::uint32_t uses_left) {
  World world;
  std::array<std::uint32_t, 64> generations{};
  std::fill_n(generations.begin(), slots, 0xffffffff - uses_left);
  inlay::detail::import_block(world, 0, {}, 0, generations.data());
  return world;
}

TEST(Generations, ThatRunOutRetireTheSlot) {
  World world = worn_world(1, 3);
  std::set<Entity> issued;
  for (int round = 0; round < 10; ++round) {
    const Entity entity = world.spawn(Health{round});
    EXPECT_EQ(entity.index(), round < 3 ? 0U : 1U);
    for (const Entity old : issued) EXPECT_FALSE(world.alive(old));
    EXPECT_TRUE(issued.insert(entity).second);
    world.destroy(entity);
  }
}

TEST(Generations, ThatRunOutInAWholeBlockRetireItThroughClearLoopsAndRestore) {
  for (const bool by_clear : {false, true}) {
    World world = worn_world(64, 1);
    EXPECT_EQ(world.spawn_many(64, Health{}).back().index(), 63U);
    const inlay::Snapshot full = world.snapshot();
    if (by_clear) world.clear();
    world.each([&](Entity entity, const Health&) { world.destroy(entity); });
    const inlay::Snapshot retired = world.snapshot();
    EXPECT_EQ(world.spawn(Health{}).index(), 64U);
    world.restore(full);
    EXPECT_EQ(world.size(), 64U);
    world.restore(retired);
    EXPECT_EQ(world.spawn(Position{}).index(), 64U);
  }
}

TEST(Placement, PutsEachKindInBlocksOfItsOwn) {
  World world;
  std::set<std::uint32_t> movers;
  std::set<std::uint32_t> tagged;
  for (int i = 0; i < 64; ++i) {
    movers.insert(block_of(world.spawn(Position{}, Velocity{})));
    tagged.insert(block_of(world.spawn(Position{}, Velocity{}, Frozen{})));
    movers.insert(block_of(world.spawn(Velocity{}, Mesh{}, Position{})));
  }
  EXPECT_EQ(movers, (std::set{0U, 2U}));
  EXPECT_EQ(tagged, std::set{1U});
}

TEST(Placement, TakesTheLowestFreeSlotWhateverTheOrderOfDeaths) {
  World world;
  const Entities all = spawn_numbered(world, 9000);
  for (const std::size_t index : {70U, 8500U, 3U, 4100U}) world.destroy(all[index]);
  for (const std::uint32_t index : {3U, 70U, 4100U, 8500U, 9000U}) {
    EXPECT_EQ(world.spawn(Health{}).index(), index);
  }
}

TEST(Placement, DoesNotDependOnTheOrderInWhichTypesWereFirstUsed) {
  const auto play = [](World& world) {
    Entities all;
    for (int i = 0; i < 100; ++i) {
      all.push_back(world.spawn(Health{}, Position{}));
      all.push_back(world.spawn(Big{}));
    }
    return all;
  };
  World fresh;
  World used;
  used.reserve<Big>(500);
  used.set_resource(Position{});
  used.on_add<Health>([](World&, Entity) {});
  EXPECT_EQ(play(fresh), play(used));
}

TEST(Kind, IsTheSetOfTypesAtSpawnWithoutTransientOnes) {
  World world;
  World other;
  const Entity entity = world.spawn(Position{}, Frozen{}, Mesh{});
  world.set(entity, Health{});
  world.remove<Position>(entity);
  const inlay::Kind kind = world.kind(entity);
  EXPECT_EQ(kind.size(), 2U);
  EXPECT_TRUE(kind.has<Position>() && kind.has<const Frozen>());
  EXPECT_FALSE(kind.has<Health>() || kind.has<Mesh>() || kind.has<Big>());
  EXPECT_TRUE(kind == other.kind(other.spawn(Frozen{}, Position{})));
  EXPECT_FALSE(kind == world.kind(world.spawn(Position{})));
}

TEST(SpawnMany, GivesTheHandlesOfThatManySpawns) {
  World bulk;
  World single;
  for (World* world : {&bulk, &single}) {
    const Entities all = spawn_numbered(*world, 300);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i % 7 == 0 || i / 64 == 1) world->destroy(all[i]);
    }
  }
  EXPECT_TRUE(bulk.spawn_many(0, Health{}).empty());
  for (const Entity entity : bulk.spawn_many(5000, Health{-1})) {
    ASSERT_EQ(entity, single.spawn(Health{-1}));
    ASSERT_EQ(bulk.get<Health>(entity).points, -1);
  }
  EXPECT_EQ(bulk.size(), single.size());
}

TEST(SpawnMany, RefusesMoreEntitiesThanThereAreIndices) {
  World world;
  EXPECT_REFUSED(world.spawn_many(static_cast<std::size_t>(-1), Health{}), "spawn_many");
  EXPECT_REFUSED(world.reserve<Health>(static_cast<std::size_t>(-1)), "reserve");
  EXPECT_EQ(world.spawn(Health{}), World().spawn(Health{}));
}

TEST(Spawn, ThatThrowsHalfwayLeavesNoEntityNoLeakAndTheSameNextHandle) {
  // The failing spawn opens the first block, joins one, opens another, and opens a page.
  for (const std::size_t before : {0U, 5U, 64U, 4096U}) {
    const Census census;
    int fuse = 1'000'000;
    World world;
    World twin;
    world.spawn_many(before, census.owner(), Bomb(fuse), census.big_owner());
    twin.spawn_many(before, Health{});
    int observed = 0;
    world.on_add<Owner>([&](World&, Entity) { ++observed; });
    world.on_remove<Owner>([&](World&, Entity) { ++observed; });

    fuse = 0;
    EXPECT_THROW(world.spawn(census.owner(), Bomb(fuse), census.big_owner()), Explosion);
    fuse = 100;
    EXPECT_THROW(world.spawn_many(200, census.owner(), Bomb(fuse), census.big_owner()), Explosion);

    EXPECT_EQ(observed, 0);
    EXPECT_EQ(world.size(), before);
    EXPECT_EQ(world.query<Owner>().count(), before);
    EXPECT_EQ(census.living(), static_cast<long>(2 * before));
    EXPECT_EQ(world.spawn(Frozen{}), twin.spawn(Frozen{}));
    EXPECT_EQ(world.spawn(census.owner(), Bomb(fuse), census.big_owner()), twin.spawn(Health{}));
  }
}

TEST(Spawn, MayCopyAComponentOfTheSameWorldWhileItGrows) {
  World world;
  const Entity first = world.spawn(std::string(100, 'x'), Health{7});
  Entity last;
  for (int i = 0; i < 5000; ++i) {
    last = world.spawn(world.get<std::string>(first), world.get<Health>(first));
  }
  EXPECT_EQ(world.get<std::string>(last), std::string(100, 'x'));
}

TEST(Spawn, MayRunAConstructorThatSpawnsTheSameKind) {
  struct Nest {
    Nest(World* world, int depth) {
      if (depth > 0) child = world->build().with<Nest>(world, depth - 1).spawn();
    }
    Entity child;
  };
  World world;
  int length = 0;
  for (Entity at = world.build().with<Nest>(&world, 99).spawn(); at; ++length) {
    at = world.get<Nest>(at).child;
  }
  EXPECT_EQ(length, 100);
  EXPECT_EQ(world.size(), 100U);
}

TEST(Destroy, TakesEveryComponentAsTheTypesInABlockGrowInNumber) {
  World world;
  const Entity stays = world.spawn();
  [&]<int... N>(std::integer_sequence<int, N...>) {
    for (int count = 1; count <= 20; ++count) {
      const Entity goes = world.spawn();
      ((N < count ? (world.set(stays, Numbered<N>{N}), world.set(goes, Numbered<N>{})) : void()),
       ...);
      world.spawn_many(4096, Player{});
      world.destroy(goes);
      EXPECT_EQ((world.query<Numbered<N>>().count() + ...), static_cast<std::size_t>(count));
    }
    EXPECT_TRUE(((world.get<Numbered<N>>(stays).value == N) && ...));
  }(std::make_integer_sequence<int, 20>{});
}

TEST(Builder, SpawnsOnceWithTheLaterOfTwoValues) {
  World world;
  auto builder = world.build("hero");
  builder.with(Health{1}).with<Frozen>().with<Pinned>(4).with(Health{2});
  builder.with(MoveOnly{std::make_unique<int>(3)});
  EXPECT_EQ(world.size(), 0U);
  const Entity hero = builder.spawn();
  EXPECT_EQ(world.get<Health>(hero).points, 2);
  EXPECT_EQ(*world.get<MoveOnly>(hero).value, 3);
  EXPECT_EQ(world.get<Pinned>(hero).self, &world.get<Pinned>(hero));
  EXPECT_TRUE(world.has<Frozen>(hero));
  EXPECT_REFUSED(builder.spawn(), "spawn");
  EXPECT_EQ(world.size(), 1U);
}

TEST(Builder, GivesTheKindThatSpawnWouldWithOrWithoutAName) {
  World world;
  const Entity plain = world.spawn(Position{}, Frozen{});
  const Position place{1, 2};
  const Entity named = world.build("named").with<Frozen>().with(place).spawn();
  EXPECT_TRUE(world.kind(named) == world.kind(plain));
  EXPECT_EQ(world.get<Position>(named), place);
}

TEST(Names, NeedNotBeUniqueAndGoWithTheirEntity) {
  World world;
  const Entity first = world.build("goblin").spawn();
  const Entity second = world.build("goblin").spawn();
  EXPECT_EQ(world.name(second), "goblin");
  EXPECT_EQ(world.find("goblin"), first);
  world.destroy(first);
  EXPECT_EQ(world.find("goblin"), second);
  EXPECT_EQ(world.name(first), "");
  EXPECT_EQ(world.name(world.spawn()), "");
  EXPECT_FALSE(world.find("Goblin"));
  EXPECT_FALSE(world.find(""));
  world.clear();
  EXPECT_FALSE(world.find("goblin"));
}

TEST(Names, CanBeChangedEvenToPartOfThemselves) {
  World world;
  const Entity entity = world.build("a name that is long enough for the heap").spawn();
  world.set_name(entity, world.name(entity).substr(2));
  EXPECT_EQ(world.find("name that is long enough for the heap"), entity);
  EXPECT_FALSE(world.find("a name that is long enough for the heap"));
  world.set_name(entity, "");
  EXPECT_EQ(world.name(entity), "");
  EXPECT_FALSE(world.find("name that is long enough for the heap"));
}

TEST(Disabling, HidesAnEntityFromQueriesAndFromNothingElse) {
  World world;
  const Entity hidden = world.build("hidden").with(Health{1}).spawn();
  const Entity shown = world.spawn(Health{2});
  world.disable(hidden);
  world.disable(hidden);
  world.set(hidden, Position{});
  ++world.edit<Health>(hidden).points;
  EXPECT_EQ(world.size(), 2U);
  EXPECT_EQ(world.find("hidden"), hidden);
  EXPECT_EQ(world.query<>().entities(), Entities{shown});
  EXPECT_EQ(world.query<Health>().entities(), Entities{shown});
  EXPECT_EQ(world.query<inlay::With<inlay::Disabled>>().entities(), Entities{hidden});
  EXPECT_EQ((world.query<Health, const inlay::Disabled*>().count()), 2U);
  world.enable(hidden);
  world.enable(hidden);
  EXPECT_EQ(world.query<Health>().count(), 2U);
}

TEST(World, TakesItsQueriesCommandsTokensAndReferencesAlongWhenMoved) {
  std::optional<World> first(std::in_place);
  const Entity entity = first->spawn(Health{1});
  const Health& health = first->get<Health>(entity);
  const auto query = first->query<Health>();
  inlay::Commands commands(*first);
  commands.spawn(Health{2});
  const World* observed = nullptr;
  inlay::Observer token = first->on_spawn([&](World& world, Entity) { observed = &world; });

  World second(std::move(*first));
  first.reset();
  World third;
  third.spawn(Position{});
  third = std::move(second);

  commands.apply();
  EXPECT_EQ(observed, &third);
  EXPECT_EQ(third.size(), 2U);
  EXPECT_EQ(query.count(), 2U);
  EXPECT_EQ(&third.get<Health>(entity), &health);
  EXPECT_TRUE(token.connected());
  token.disconnect();
  EXPECT_FALSE(token.connected());
}

// NOLINTBEGIN(bugprone-use-after-move): that is what is tested
TEST(World, ThatWasMovedFromIsEmptyAndRefusesChangesUntilAssigned) {
  World world;
  const Entity entity = world.spawn(Health{});
  const World heir = std::move(world);
  EXPECT_EQ(world.size(), 0U);
  EXPECT_FALSE(world.alive(entity) || world.has<Health>(entity));
  EXPECT_EQ(world.query<const Health>().count(), 0U);
  EXPECT_REFUSED(world.spawn(Health{}), "spawn", "moved");
  EXPECT_REFUSED(world.set_resource(Score{}), "moved");
  world = World();
  EXPECT_TRUE(world.alive(world.spawn(Health{})));
}
// NOLINTEND(bugprone-use-after-move)

TEST(World, CannotBeReplacedInsideItsOwnLoop) {
  World world;
  world.spawn(Health{});
  EXPECT_REFUSED(world.each([&](Health&) { world = World(); }), "loop");
  EXPECT_EQ(world.size(), 1U);
}

TEST(World, MayBeOutlivedByItsQueriesCommandsAndTokens) {
  std::optional<World> world(std::in_place);
  const Entity entity = world->spawn(Health{});
  const auto query = world->query<Health>();
  const inlay::Kind kind = world->kind(entity);
  inlay::Observer token = world->on_spawn([](World&, Entity) {});
  auto builder = world->build();
  inlay::Commands commands(*world);
  commands.destroy(entity);
  world.reset();

  EXPECT_FALSE(token.connected());
  token.disconnect();
  EXPECT_FALSE(query.contains(entity));
  EXPECT_EQ(kind.size(), 1U);
  EXPECT_REFUSED(query.each([](Health&) {}), "world");
  EXPECT_REFUSED(builder.spawn(), "world");
  EXPECT_REFUSED(commands.apply(), "world");
}

}  // namespace
