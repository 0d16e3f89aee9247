#include <optional>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Builder;
using inlay::Entity;
using inlay::World;

static_assert(std::is_nothrow_move_constructible_v<Builder> &&
              std::is_nothrow_move_assignable_v<Builder>);

TEST(Builder, GivesTheHandlesAndValuesThatSpawnWould) {
  World world;
  World twin;
  for (int i = 0; i < 5000; ++i) {
    Builder builder = world.build();
    builder.with(Health{-1}).with<Frozen>().with<Health>(i);
    if (i % 3 == 0) builder.with(Position{1, 2});
    const Entity born = builder.spawn();
    ASSERT_EQ(born, i % 3 == 0 ? twin.spawn(Health{i}, Frozen{}, Position{1, 2})
                               : twin.spawn(Health{i}, Frozen{}));
    ASSERT_EQ(world.get<Health>(born).points, i);
    ASSERT_TRUE(world.has<Frozen>(born));
    ASSERT_EQ(world.has<Position>(born), i % 3 == 0);
    if (i % 7 != 0) continue;
    world.destroy(born);
    twin.destroy(born);
  }
  EXPECT_EQ(world.size(), twin.size());
}

TEST(Builder, IsSeenBySnapshotsAndObserversOnceItHasBecomeRoutine) {
  World world;
  const auto spawn = [&] { return world.build().with(Health{1}).spawn(); };
  for (int i = 0; i < 3; ++i) spawn();
  const inlay::Snapshot three = world.snapshot();
  const Entity fourth = spawn();
  const inlay::Snapshot four = world.snapshot();
  world.restore(three);
  EXPECT_FALSE(world.alive(fourth));
  world.restore(four);
  EXPECT_EQ(world.get<Health>(fourth).points, 1);
  Entity observed;
  world.on_add<Health>([&](World&, Entity entity) { observed = entity; });
  const Entity fifth = spawn();
  EXPECT_EQ(observed, fifth);
}

TEST(Builder, TakesMoreTypesAndBytesThanItHoldsInline) {
  struct Wide {
    std::array<int, 30> values;
  };
  World world;
  [&]<int... N>(std::integer_sequence<int, N...>) {
    for (int round = 0; round < 3; ++round) {
      Builder many = world.build();
      (many.with(Numbered<N>{-1}), ...);
      (many.with(Numbered<N>{N}), ...);
      const Entity born = Builder(std::move(many)).spawn();
      EXPECT_TRUE(((world.get<Numbered<N>>(born).value == N) && ...));

      Builder wide = world.build();
      (wide.with(Wide{{N}}), ...);
      EXPECT_EQ(world.get<Wide>(wide.spawn()).values[0], 39);
    }
  }(std::make_integer_sequence<int, 40>{});
}

TEST(Builder, AlignsTheArgumentsThatItKeeps) {
  struct alignas(128) Aligned {};
  struct alignas(16) Vector {};
  struct Checker {
    Checker(const Aligned& aligned, char) : good(is_aligned(&aligned, 128)) {}
    Checker(char, const Vector& vector) : good(is_aligned(&vector, 16)) {}
    static bool is_aligned(const void* at, std::size_t to) {
      return reinterpret_cast<std::uintptr_t>(at) % to == 0;
    }
    bool good;
  };
  World world;
  EXPECT_TRUE(
      world.get<Checker>(world.build().with('a').with<Checker>(Aligned{}, 'b').spawn()).good);
  EXPECT_TRUE(
      world.get<Checker>(world.build().with('a').with<Checker>('b', Vector{}).spawn()).good);
}

TEST(Builder, TakesItsValuesAlongWhenMovedAndDestroysEachOnce) {
  const Census census;
  World world;
  {
    std::optional<Builder> first = world.build("short");
    first->with(census.owner()).with(census.big_owner()).with(Big{4});
    first->with(census.owner()).with(census.big_owner());
    EXPECT_EQ(census.living(), 2);
    Builder second = world.build();
    second.with(census.owner());
    second = std::move(*first);
    first.reset();
    Builder& same = second;
    second = std::move(same);
    EXPECT_EQ(census.living(), 2);
    const Entity born = second.spawn();
    EXPECT_EQ(census.living(), 2);
    EXPECT_EQ(world.name(born), "short");
    EXPECT_EQ(world.get<Big>(born).points, 4);
    second.with(census.owner());
  }
  EXPECT_EQ(census.living(), 2);
}

TEST(Builder, KeepsWhatItHadIfACopyThrowsAndSpawnsNothingIfAConstructorDoes) {
  const Census census;
  World world;
  int fuse = 0;
  const Bomb bomb(fuse);
  for (int copies = 0; copies < 2; ++copies) {
    Builder builder = world.build();
    builder.with(Health{1});
    fuse = copies;
    EXPECT_THROW(builder.with(bomb), Explosion);
    EXPECT_FALSE(world.has<Bomb>(builder.spawn()));
  }
  Builder builder = world.build();
  fuse = 100;
  builder.with(census.owner()).with(bomb);
  fuse = 0;
  EXPECT_THROW(builder.spawn(), Explosion);
  EXPECT_EQ(census.living(), 0);
  EXPECT_EQ(world.size(), 2U);
  EXPECT_REFUSED(builder.spawn(), "already");
}

int draw_ticket(int& left) { return left-- > 0 ? left : throw Explosion(); }

TEST(Builder, SurvivesADefaultMemberInitialiserThatThrowsOnceItHasBecomeRoutine) {
  struct Ticket {
    int* left;
    int number = draw_ticket(*left);
  };
  World world;
  int left = 3;
  for (int i = 0; i < 3; ++i) world.build().with<Ticket>(&left).spawn();
  EXPECT_THROW(world.build().with<Ticket>(&left).spawn(), Explosion);
  EXPECT_EQ(world.size(), 3U);
}

TEST(Builder, MayBeDestroyedByAConstructorOfItsOwnSpawn) {
  struct Vandal {
    explicit Vandal(std::unique_ptr<Builder>* builder) { builder->reset(); }
    int unused = 0;
  };
  World world;
  auto builder = std::make_unique<Builder>(world.build());
  builder->with<Vandal>(&builder).with(std::string(50, 's'));
  EXPECT_EQ(world.get<std::string>(builder->spawn()), std::string(50, 's'));
}

}  // namespace
