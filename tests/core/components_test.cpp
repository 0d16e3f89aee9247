#include <inlay/core/detail/bits.hpp>

#include <bit>
#include <random>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {
/// loops_test.cpp has a type that prints the same name.
struct Private {
  int value;
};
}  // namespace

inlay::Entity spawn_other_private(inlay::World& world);

namespace {

using inlay::Entity;
using inlay::World;

template <class T>
class Stored : public testing::Test {};
using WaysOfStoring = testing::Types<Health, Big, Rare, Mesh, Body>;
TYPED_TEST_SUITE(Stored, WaysOfStoring, );

TYPED_TEST(Stored, IsAddedReplacedEditedAndRemoved) {
  using T = TypeParam;
  World world;
  const Entity entity = world.spawn();
  EXPECT_FALSE(world.has<T>(entity) || world.try_get<T>(entity) || world.remove<T>(entity));
  const T& added = world.emplace<T>(entity, 1);
  world.set(entity, T{2});
  world.edit<T>(entity).points += 10;
  world.try_edit<T>(entity)->points += 100;
  world.set(entity, world.get<T>(entity));
  EXPECT_EQ(&added, world.try_get<T>(entity));
  EXPECT_EQ(added.points, 112);
  EXPECT_TRUE(world.remove<T>(entity));
  EXPECT_FALSE(world.has<T>(entity) || world.try_edit<T>(entity) || world.remove<T>(entity));
}

TYPED_TEST(Stored, NeverMovesWhateverHappensAroundIt) {
  using T = TypeParam;
  World world;
  const Entities all = world.spawn_many(64, Position{});
  const T* const kept = &world.emplace<T>(all[30], 7);
  for (const Entity entity : all) {
    if (entity != all[30]) world.set(entity, T{1});
  }
  world.spawn_many(10'000, T{2});
  world.set(all[30], Velocity{});
  world.remove<Position>(all[30]);
  world.disable(all[30]);
  world.reserve<T>(10'000);
  const inlay::Snapshot snapshot = world.snapshot();
  world.each([&](Entity entity, const T&) { world.destroy(entity); });
  EXPECT_EQ(&world.get<T>(all[30]), kept);
  EXPECT_EQ(kept->points, 7);
}

TEST(Component, ThatIsMissingIsExplainedWithWhatTheEntityHas) {
  World world;
  const Entity goblin = world.build("goblin").with(Velocity{}).with(Position{}).spawn();
  EXPECT_REFUSED(world.get<Health>(goblin),
                 "get<Health>: entity 0v1 \"goblin\" has no Health; it has Position, Velocity. "
                 "Use try_get if it may be absent.");
  EXPECT_REFUSED(world.edit<Health>(goblin), "edit<Health>", "goblin", "try_edit");
  EXPECT_REFUSED(world.touch<Health>(goblin), "touch<Health>", "goblin");
  EXPECT_REFUSED(world.get<Health>(Entity{}), "get<Health>", "null");
}

TEST(Component, ThatIsPresentIsNotEmplacedAgain) {
  World world;
  const Entity entity = world.spawn(Health{1}, Frozen{});
  EXPECT_REFUSED(world.emplace<Health>(entity, 2), "emplace<Health>", to_string(entity), "set");
  EXPECT_REFUSED(world.emplace<Frozen>(entity), "emplace<Frozen>");
  EXPECT_EQ(world.get<Health>(entity).points, 1);
}

TEST(Component, MayBeAnyObjectTypeButAPointer) {
  enum class Team { red, blue };
  struct Constant {
    const int value;
  };
  World world;
  const Entity entity =
      world.spawn(3, 2.5, true, Team::blue, std::string("text"), std::vector{1, 2}, Constant{1});
  world.set(entity, Constant{2});
  world.set<Team>(entity, Team::red);
  world.set<Health>(entity, {4});
  EXPECT_EQ(world.get<int>(entity) + world.get<double>(entity), 5.5);
  EXPECT_EQ(world.get<Team>(entity), Team::red);
  EXPECT_EQ(world.get<const std::string>(entity), "text");
  EXPECT_EQ(world.get<Constant>(entity).value, 2);
  EXPECT_EQ(world.get<Health>(entity).points, 4);
}

template <std::size_t Alignment>
struct alignas(Alignment) Aligned {
  Aligned() = default;
  Aligned(const Aligned&) { EXPECT_TRUE(is_aligned()); }
  Aligned& operator=(const Aligned&) = default;
  [[nodiscard]] bool is_aligned() const {
    return reinterpret_cast<std::uintptr_t>(this) % Alignment == 0;
  }
  char byte = 0;
};

template <class T>
void expect_aligned_everywhere() {
  World world;
  world.spawn_many(70, 'x', T{});
  world.set_resource(T{});
  world.build().with(T{}).spawn();
  inlay::Commands commands(world);
  commands.spawn('x');
  commands.spawn(T{});
  commands.apply();
  World copy;
  copy.restore(world.snapshot());
  for (const World* each : {&world, &copy}) {
    EXPECT_TRUE(each->resource<T>().is_aligned());
    EXPECT_EQ(each->query<const T>().count(), 72U);
    each->each([](const T& value) { EXPECT_TRUE(value.is_aligned()); });
  }
}

TEST(Component, IsAlignedInColumnsResourcesBuildersCommandsAndSnapshots) {
  expect_aligned_everywhere<Aligned<64>>();
  expect_aligned_everywhere<Aligned<128>>();
  expect_aligned_everywhere<Aligned<4096>>();
}

TEST(Component, ThatCannotBeCopiedMovedOrDefaultBuiltWorks) {
  World world;
  const Entity entity = world.spawn(MoveOnly{std::make_unique<int>(1)}, Inventory{});
  world.set(entity, MoveOnly{std::make_unique<int>(2)});
  const Pinned& pinned = world.emplace<Pinned>(entity, 5);
  world.spawn_many(5000, Health{});
  world.each([](MoveOnly& owner, const Pinned& pin) { *owner.value += pin.points; });
  EXPECT_EQ(*world.get<MoveOnly>(entity).value, 7);
  EXPECT_EQ(pinned.self, &world.get<Pinned>(entity));
  EXPECT_TRUE(world.remove<Pinned>(entity));
}

TEST(Component, IsNotMovedFromByARefusedCall) {
  World world;
  MoveOnly value{std::make_unique<int>(1)};
  EXPECT_REFUSED(world.set(Entity{}, std::move(value)), "set<MoveOnly>");
  EXPECT_NE(value.value, nullptr);  // NOLINT(bugprone-use-after-move)
}

TEST(Component, WhoseConstructorThrowsIsNotAdded) {
  World world;
  const Entity entity = world.spawn(Health{});
  int fuse = 0;
  EXPECT_THROW(world.set(entity, Bomb(fuse)), Explosion);
  EXPECT_FALSE(world.has<Bomb>(entity));
  world.set(entity, Bomb(fuse));
  EXPECT_EQ(world.query<Bomb>().count(), 1U);
}

TEST(Component, IsDestroyedExactlyOnceHoweverItGoes) {
  using Exit = void (*)(World&, Entity, const inlay::Snapshot&);
  const Exit exits[] = {
      [](World& world, Entity entity, const inlay::Snapshot&) { world.destroy(entity); },
      [](World& world, Entity, const inlay::Snapshot&) { world.clear(); },
      [](World& world, Entity, const inlay::Snapshot& empty) { world.restore(empty); },
      [](World& world, Entity, const inlay::Snapshot&) { world = World(); },
      [](World& world, Entity, const inlay::Snapshot&) { const World last = std::move(world); },
      [](World& world, Entity entity, const inlay::Snapshot&) {
        world.remove<Owner>(entity);
        world.remove<BigOwner>(entity);
      },
      [](World& world, Entity entity, const inlay::Snapshot&) {
        world.set(entity, Owner{});
        world.set(entity, BigOwner{});
      },
      [](World& world, Entity, const inlay::Snapshot&) {
        world.each([&](Entity entity, Owner&) { world.destroy(entity); });
      },
      [](World& world, Entity entity, const inlay::Snapshot&) {
        inlay::Commands commands(world);
        commands.destroy(entity);
        commands.set(entity, world.get<Owner>(entity));
        commands.apply();
      },
      [](World& world, Entity entity, const inlay::Snapshot&) {
        world.on_remove<Owner>([](World& same, Entity owner) { same.destroy(owner); });
        world.remove<Owner>(entity);
      },
  };
  for (const Exit& leave : exits) {
    const Census census;
    {
      World world;
      const inlay::Snapshot empty = world.snapshot();
      const Entity entity = world.spawn(census.owner(), census.big_owner());
      EXPECT_EQ(census.living(), 2);
      leave(world, entity, empty);
      EXPECT_EQ(census.living(), 0) << "exit " << &leave - exits;
    }
    EXPECT_EQ(census.living(), 0) << "exit " << &leave - exits;
  }
}

TEST(Component, ThatIsEmptyButHasADestructorIsStillDestroyed) {
  static int destroyed = 0;
  struct Guard {
    ~Guard() { ++destroyed; }
  };
  World world;
  const Entity entity = world.spawn();
  world.emplace<Guard>(entity);
  const int before = destroyed;
  world.destroy(entity);
  EXPECT_EQ(destroyed, before + 1);
}

TEST(Component, MayDestroyOtherEntitiesFromItsDestructor) {
  struct Leash {
    Leash(World* home, Entity other) : world(home), pet(other) {}
    Leash(const Leash&) = delete;
    ~Leash() { world->destroy(pet); }
    World* world;
    Entity pet;
  };
  World world;
  const Entities all = spawn_numbered(world, 100);
  for (std::size_t i = 0; i < all.size(); ++i) {
    world.emplace<Leash>(all[i], &world, all[(i + 1) % all.size()]);
  }
  EXPECT_TRUE(world.destroy(all[50]));
  EXPECT_EQ(world.size(), 0U);
  EXPECT_EQ(world.query<Health>().count(), 0U);
}

TEST(Types, ThatAreManyStayApart) {
  World world;
  const Entity entity = world.spawn();
  // Enough that some share a place in the world's cache of columns.
  [&]<int... Number>(std::integer_sequence<int, Number...>) {
    using Add = void (*)(World&, Entity);
    for (const Add add : {+[](World& in, Entity on) { in.set(on, Numbered<Number>{Number}); }...}) {
      add(world, entity);
    }
    EXPECT_EQ(std::vector{world.get<Numbered<Number>>(entity).value...}, std::vector{Number...});
  }(std::make_integer_sequence<int, 80>{});
  EXPECT_TRUE(world.destroy(entity));
  EXPECT_EQ(world.query<Numbered<79>>().count(), 0U);
}

TEST(Types, ThatPrintTheSameNameStayApart) {
  World world;
  const Entity theirs = spawn_other_private(world);
  const Entity ours = world.spawn(Private{1});
  {
    struct Local {
      int value;
    };
    world.set(ours, Local{1});
  }
  struct Local {
    int value;
  };
  EXPECT_FALSE(world.has<Local>(ours));
  world.set(theirs, Local{2});

  World copy;
  copy.restore(world.snapshot());
  for (World* each : {&world, &copy}) {
    EXPECT_EQ(each->query<Private>().entities(), Entities{ours});
    EXPECT_EQ(each->query<Local>().entities(), Entities{theirs});
    EXPECT_FALSE(each->kind(ours) == each->kind(theirs));
  }
}

TEST(Resource, IsSetEditedReplacedInPlaceAndRemoved) {
  World world;
  EXPECT_REFUSED(world.resource<Score>(), "resource<Score>", "set_resource");
  EXPECT_REFUSED(world.edit_resource<Score>(), "edit_resource<Score>", "set_resource");
  EXPECT_FALSE(world.try_resource<Score>() || world.try_edit_resource<Score>() ||
               world.remove_resource<Score>());
  world.set_resource(Score{1});
  const Score& score = world.resource<Score>();
  world.set_resource(Score{2});
  ++world.edit_resource<Score>().points;
  EXPECT_REFUSED(world.emplace_resource<Score>(9), "emplace_resource<Score>", "set_resource");
  EXPECT_EQ(score.points, 3);
  EXPECT_TRUE(world.remove_resource<Score>());
  EXPECT_FALSE(world.has_resource<Score>());
}

TEST(Resource, IsNoEntityAndSurvivesClear) {
  World world;
  world.set_resource(Health{1});
  world.set_resource(Frozen{});
  world.emplace_resource<Pinned>(2);
  const Entity entity = world.spawn(Health{5});
  EXPECT_EQ(world.query<Health>().entities(), Entities{entity});
  world.clear();
  EXPECT_EQ(world.resource<Health>().points + world.resource<Pinned>().points, 3);
  EXPECT_TRUE(world.has_resource<Frozen>());
}

template <char Letter>
struct Farewell {
  explicit Farewell(std::string* to) : log(to) {}
  Farewell(const Farewell&) = delete;
  ~Farewell() { *log += Letter; }
  std::string* log;
};

TEST(Resource, OutlivesComponentsAndLaterResources) {
  std::string log;
  {
    World world;
    world.emplace_resource<Farewell<'a'>>(&log);
    world.emplace<Farewell<'c'>>(world.spawn(), &log);
    world.emplace_resource<Farewell<'b'>>(&log);
  }
  EXPECT_EQ(log, "cba");
}

TEST(Result, HoldsAValueOrAnError) {
  inlay::Result<std::unique_ptr<int>> good = std::make_unique<int>(3);
  const inlay::Result<int> bad = inlay::Error("line 3: no");
  EXPECT_TRUE(good && !bad);
  EXPECT_REFUSED(good.error(), "succeeded");
  EXPECT_EQ(**std::move(good), 3);
  EXPECT_STREQ(bad.error().what(), "line 3: no");
  EXPECT_EQ(bad.value_or(4), 4);
  EXPECT_REFUSED(*bad, "line 3: no");
  EXPECT_TRUE(inlay::Result<void>());
  EXPECT_REFUSED(inlay::Result<void>(inlay::Error("no")).value(), "no");
}

TEST(BitTricks, AgreeWithTheirPortableTwinsAndTheStandardLibrary) {
  using namespace inlay::detail;
  std::mt19937_64 random(1);
  for (std::uint32_t round = 0; round < 4096; ++round) {
    const std::uint32_t position = round % 64;
    const Word noise = round < 64 ? 0 : round < 128 ? all_bits : random();
    const Word word = (noise | 1) << position;
    ASSERT_EQ(lowest_bit(word), position);
    ASSERT_EQ(count_bits(word), static_cast<std::uint32_t>(std::popcount(word)));
    ASSERT_EQ(count_bits_portable(word), count_bits(word));
    ASSERT_EQ(count_bits(bits_below(round)), position);
    ASSERT_EQ(bits_below(round) ^ bit_at(round) ^ bits_above(round), all_bits);
    Word rebuilt = 0;
    for (const std::uint32_t set : SetBits(word)) rebuilt += Word{1} << set;
    ASSERT_EQ(rebuilt, word);
  }
}

#if INLAY_POISONS
template <class T>
void expect_poison_after(void (*leave)(World&, Entity)) {
  World world;
  const Entities all = world.spawn_many(3, T{});
  const void* const value = &world.get<T>(all[1]);
  ASSERT_NE(inlay::detail::fast_path_page<T>(inlay::detail::Internals::storage(world), all[1]),
            nullptr);
  leave(world, all[1]);
  EXPECT_DEATH(std::exit(*static_cast<const volatile char*>(value)), "AddressSanitizer");
}

TEST(AbsentSlotDeathTest, IsPoisonedUnderAddressSanitizer) {
  expect_poison_after<Position>([](World& world, Entity at) { world.remove<Position>(at); });
  expect_poison_after<Position>([](World& world, Entity at) { world.destroy(at); });
  expect_poison_after<Position>([](World& world, Entity) { world.clear(); });
  expect_poison_after<Big>([](World& world, Entity at) { world.remove<Big>(at); });
  expect_poison_after<Big>([](World& world, Entity at) { world.destroy(at); });
}

TEST(AbsentSlotDeathTest, IsPoisonedAfterAPooledValueGoesOrARestore) {
  World world;
  const Entities all = spawn_numbered(world, 3);
  const inlay::Snapshot three = world.snapshot();
  const void* const spawned = &world.get<Health>(world.spawn(Health{}));
  world.restore(three);
  for (const Entity entity : all) world.set(entity, Position{});
  const void* const pooled = &world.get<Position>(all[1]);
  world.remove<Position>(all[1]);
  for (const void* value : {spawned, pooled}) {
    EXPECT_DEATH(std::exit(*static_cast<const volatile char*>(value)), "AddressSanitizer");
  }
}
#endif

}  // namespace
