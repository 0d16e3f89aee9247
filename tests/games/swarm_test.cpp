#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "swarm/draw.hpp"
#include "swarm/game.hpp"
#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

using inlay::Entity;
using inlay::World;

constexpr Input right{1, 0};

void run(World& world, int ticks, Input input = {}) {
  inlay::Schedule rules = make_rules();
  for (int i = 0; i < ticks; ++i) tick(rules, world, input);
}

void run_autopilot(World& world, int ticks, std::size_t threads = 1) {
  inlay::Schedule rules = make_rules(threads);
  for (int i = 0; i < ticks; ++i) tick(rules, world, autopilot(world));
}

template <class... Systems>
inlay::Schedule only(Systems... systems) {
  inlay::Schedule schedule;
  std::string name;
  (schedule.add(name += 'x', systems), ...);
  return schedule;
}

Entity player_in(const World& world) { return world.resource<Swarm>().prey; }

constexpr Position player_start{300, arena_height / 2};

/// A sum over every moving thing, to the bit and in any order.
std::uint64_t checksum(const World& world) {
  std::uint64_t sum = world.resource<Random>().state;
  world.each([&](const Position& p, const Velocity& v) {
    sum += std::bit_cast<std::uint64_t>(p) + 3 * std::bit_cast<std::uint64_t>(v);
  });
  return sum;
}

/// The level with no swarm and no shockwave, for trying one rule at a time.
class Rules : public testing::Test {
 protected:
  Rules() { run(world, shockwave_ticks); }

  Entity add_baddie(Position p, Velocity v, std::int32_t ticks = 1000) {
    return world.spawn(Baddie{}, p, v, Agility{0.05F}, Lifetime{ticks});
  }

  /// Returns where the player was put.
  Position stand_beside(Entity bridge) {
    const Position center = world.get<Position>(bridge);
    return world.edit<Position>(player) = {center.x - world.get<Solid>(bridge).half_width - 20,
                                           center.y};
  }

  void kill_player() {
    world.edit<Player>(player).health = 0;
    run(world, 1);
  }

  World world = new_game({.baddies = 0});
  Entity player = player_in(world);
};

TEST_F(Rules, ThePlayerFollowsTheInputAndIsNoFasterOnADiagonal) {
  run(world, 30, {-1, 1});
  EXPECT_LT(world.get<Position>(player).x, player_start.x - 50);
  EXPECT_GT(world.get<Position>(player).y, player_start.y + 50);
  EXPECT_NEAR(length(world.get<Velocity>(player)), player_speed, 0.01);
  run(world, 30);
  EXPECT_EQ(length(world.get<Velocity>(player)), 0);
}

TEST_F(Rules, TheChasmStopsThePlayer) {
  run(world, 200, right);
  const Entity island = world.find("island");
  EXPECT_TRUE(
      covers(world.get<Position>(island), world.get<Solid>(island), world.get<Position>(player)));
  EXPECT_GT(world.get<Position>(player).x, player_start.x + 200);
}

TEST_F(Rules, ABridgeIsSolidAndGainsItsSpriteWhenSteppedOn) {
  const Entity bridge = world.find("bridge");
  stand_beside(bridge);
  run(world, 10);
  EXPECT_FALSE(world.has<Sprite>(bridge));

  run(world, 60, right);
  EXPECT_GT(world.get<Position>(player).x,
            world.get<Position>(bridge).x + world.get<Solid>(bridge).half_width);
  EXPECT_EQ(world.get<Sprite>(bridge).picture, Picture::bridge);
  EXPECT_EQ((world.query<With<Bridge>, Without<Sprite>>().count()), 1U);
}

TEST_F(Rules, ABridgeIsDrawnOnlyOnceItHasBeenSteppedOn) {
  const Entity bridge = world.find("bridge");
  const Position center = world.get<Position>(bridge);
  const auto looks_like_the_chasm = [&] {
    demo::Canvas canvas = make_canvas();
    const Overlay overlay;
    make_drawing(overlay, canvas).run(std::as_const(world));
    const int x = static_cast<int>(center.x) + 8;
    return canvas.at({x, static_cast<int>(center.y)}) == canvas.at({x, canvas.height() / 2});
  };
  stand_beside(bridge);
  EXPECT_TRUE(looks_like_the_chasm());
  run(world, 60, right);
  EXPECT_FALSE(looks_like_the_chasm());
}

TEST_F(Rules, BaddiesTurnTowardThePlayerNoFasterThanTheirAgility) {
  const Position east{player_start.x + 600, player_start.y};
  const Entity down = add_baddie(east, {0, 2});
  const Entity up = add_baddie(east, {0, -2});
  const Entity away = add_baddie(east, {2, 0});
  only(turn).run(world, 0);
  EXPECT_NEAR(world.get<Velocity>(down).x, -0.1, 0.001);
  EXPECT_NEAR(world.get<Velocity>(up).x, -0.1, 0.001);

  run(world, 100);
  for (const Entity baddie : {down, up, away}) {
    const Velocity v = world.get<Velocity>(baddie);
    const Offset way = player_start - world.get<Position>(baddie);
    EXPECT_NEAR(v.x, 2 * way.x / length(way), 0.001);
    EXPECT_NEAR(v.y, 2 * way.y / length(way), 0.001);
  }
}

TEST_F(Rules, TurningRunsBeforeMoving) {
  const Entity baddie = add_baddie({900, 300}, {0, 2});
  run(world, 1);
  const Velocity turned = world.get<Velocity>(baddie);
  EXPECT_LT(turned.x, 0);
  EXPECT_EQ(world.get<Position>(baddie).x, 900 + turned.x);
  EXPECT_EQ(world.get<Position>(baddie).y, 300 + turned.y);
}

TEST_F(Rules, BaddiesAgeAndExpire) {
  const Entity baddie = add_baddie({900, 300}, {0, 2}, 3);
  run(world, 2);
  EXPECT_EQ(world.get<Lifetime>(baddie).ticks, 1);
  run(world, 1);
  EXPECT_FALSE(world.alive(baddie));
}

TEST_F(Rules, ABiteHurtsThePlayerAndSpendsTheBaddie) {
  const Entity biter = add_baddie(player_start, {1, 0});
  const Entity bystander = add_baddie({player_start.x + 2 * player_radius, player_start.y}, {1, 0});
  run(world, 1);
  const float health = world.get<Player>(player).health;
  EXPECT_NEAR(health, 0.8, 0.01);
  EXPECT_FALSE(world.alive(biter));
  EXPECT_GT(world.get<Velocity>(bystander).x, 0);
  run(world, 10);
  EXPECT_GT(world.get<Player>(player).health, health);
}

TEST_F(Rules, AGemScoresHealsRepelsAndMovesAcrossTheChasm) {
  const Entity gem = world.find("gem");
  const Position spot = world.edit<Position>(player) = world.get<Position>(gem);
  world.edit<Player>(player).health = 0.5F;
  const Entity baddie = add_baddie({spot.x - 100, spot.y}, {2, 0});
  run(world, 12);
  EXPECT_EQ(world.resource<Score>().gems, 1U);
  EXPECT_GT(world.get<Player>(player).health, 0.6F);
  EXPECT_NEAR(world.get<Velocity>(baddie).x, -2, 0.1);
  EXPECT_LT(world.get<Position>(gem).x, arena_width / 2);
  run(world, shockwave_ticks);
  EXPECT_EQ(world.query<const Shockwave>().count(), 0U);
}

TEST_F(Rules, BaddiesWanderWhileTheirHandleIsStale) {
  const Position corpse = world.get<Position>(player);
  kill_player();
  EXPECT_EQ(player_in(world), player);
  EXPECT_FALSE(world.alive(player));

  run(world, shockwave_ticks);
  const Entity baddie = add_baddie({corpse.x + 300, corpse.y}, {-2, 0});
  float furthest_off_course = 0;
  for (int i = 0; i < 100; ++i) {
    run(world, 1);
    furthest_off_course =
        std::max(furthest_off_course, std::abs(world.get<Position>(baddie).y - corpse.y));
  }
  EXPECT_GT(furthest_off_course, 20);
  EXPECT_NEAR(length(world.get<Velocity>(baddie)), 2, 0.001);
}

TEST_F(Rules, ThePlayerRespawnsUnderANewHandle) {
  world.edit_resource<Score>() = {.gems = 4, .best = 4};
  kill_player();
  run(world, respawn_ticks - 1);
  EXPECT_EQ(world.query<const Player>().count(), 0U);
  run(world, 1);

  EXPECT_EQ(world.query<const Player>().single(), player_in(world));
  EXPECT_FALSE(world.alive(player));
  EXPECT_EQ(world.get<Player>(player_in(world)).health, 1);
  const Score score = world.resource<Score>();
  EXPECT_EQ(score.gems, 0U);
  EXPECT_EQ(score.best, 4U);
  EXPECT_EQ(score.deaths, 1U);
}

TEST_F(Rules, HivesStayOnTheEdgeOfTheArena) {
  const Entity hive = world.query<const Hive>().entities().front();
  inlay::Schedule patrolling = only(patrol, move);
  float lowest = 0;
  for (int i = 0; i < 6000; ++i) {
    patrolling.run(world, 0);
    const Position p = world.get<Position>(hive);
    const float gap = std::min({p.x, p.y, arena_width - p.x, arena_height - p.y});
    ASSERT_TRUE(gap > 0 && gap < 20) << p.x << ", " << p.y;
    lowest = std::max(lowest, p.y);
  }
  EXPECT_GT(lowest, arena_height - 20);
}

TEST_F(Rules, AHiveThatHasNoPositionHatchesNothing) {
  world.spawn(Hive{});
  world.edit_resource<Swarm>().population = 100;
  release_swarm(world);
  EXPECT_EQ(world.query<const Baddie>().count(), 100U);
}

TEST_F(Rules, TheAutopilotCrossesBothBridgesToCollectGems) {
  run_autopilot(world, 3000);
  EXPECT_GE(world.resource<Score>().gems, 12U);
  EXPECT_EQ((world.query<With<Bridge>, With<Sprite>>().count()), 2U);
}

TEST(Game, TheDeadAreReplacedInTheSameTickAndTheSameBlocks) {
  for (const std::uint32_t baddies : {1U, 64U, 300U}) {
    World world = new_game({.baddies = baddies});
    const auto swarm = world.query<const Baddie>();
    const std::vector<Entity> first = swarm.entities();
    inlay::Schedule rules = make_rules();
    for (int i = 0; i < 10 * ticks_per_second; ++i) {
      tick(rules, world, autopilot(world));
      ASSERT_EQ(swarm.count(), baddies);
    }
    EXPECT_TRUE(std::ranges::none_of(first, [&](Entity e) { return world.alive(e); }));
    if (baddies > 64) {
      EXPECT_TRUE(std::ranges::equal(first, swarm.entities(), {}, &Entity::index, &Entity::index));
    }
  }
}

TEST(Game, StandingStillIsFatalButRunningIsNotForAWhile) {
  World still = new_game({.baddies = 500});
  run(still, 15 * ticks_per_second);
  EXPECT_GE(still.resource<Score>().deaths, 1U);

  World running = new_game({.baddies = 500});
  run_autopilot(running, 15 * ticks_per_second);
  EXPECT_EQ(running.resource<Score>().deaths, 0U);
}

TEST(Game, ASeedGivesTheSameBitsWithEveryCompilerAndProcessor) {
  const auto play = [](std::uint64_t seed) {
    World world = new_game({.baddies = 300, .seed = seed});
    run_autopilot(world, 300);
    world.edit<Player>(player_in(world)).health = -1;
    run_autopilot(world, 300);
    return checksum(world);
  };
  EXPECT_EQ(play(7), 8241891229031699730U) << "If the rules have changed, pin the new value.";
  EXPECT_NE(play(8), play(7));
}

TEST(Game, IsTheSameOnAnyNumberOfThreads) {
  const auto play = [](std::size_t threads) {
    World world = new_game({.baddies = 5000});
    run_autopilot(world, 50, threads);
    return checksum(world);
  };
  EXPECT_EQ(play(1), play(3));
}

TEST(Game, ASnapshotHoldsTheWholeState) {
  World world = new_game({.baddies = 300});
  run_autopilot(world, 20);
  const inlay::Snapshot snapshot = world.snapshot();
  run_autopilot(world, 300);
  const std::uint64_t expected = checksum(world);

  world.restore(snapshot);
  EXPECT_NE(checksum(world), expected);
  run_autopilot(world, 300);
  EXPECT_EQ(checksum(world), expected);
}

}  // namespace
}  // namespace swarm
