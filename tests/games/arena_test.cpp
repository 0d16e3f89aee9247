#include <gmock/gmock.h>
#include <inlay/history.hpp>

#include "arena/game.hpp"
#include "arena/systems.hpp"
#include "games/causes.hpp"

namespace arena {
namespace {

using testing::ElementsAre;

class Fighting : public testing::Test {
 protected:
  /// With no waves unless they are asked for.
  void start(const char* map, bool waves = false) {
    world = new_game({1, 0, 1, map, "test"});
    hero = world.query<With<Hero>>().single();
    if (!waves) rules.system("send waves").pause();
  }

  void run(int ticks, Actions actions = {}) {
    for (; ticks > 0; --ticks) {
      inlay::Inputs().send_from(1, actions).apply(world);
      rules.run(world, kit::tick_seconds);
    }
  }

  Entity put(const char* blueprint, Cell cell) {
    return demo::spawn(world, blueprint, kit::middle_of(cell));
  }
  [[nodiscard]] float health(Entity entity) const { return world.get<Health>(entity).points; }

  void hear_events() {
    const auto who = [this](Entity entity) {
      return std::string(entity == hero ? "hero" : "enemy");
    };
    causes.hear<Fired>(world, [=](const Fired& shot) { return who(shot.shooter) + " fired"; });
    causes.hear<Damage>(world, [=](const Damage& hit) { return who(hit.target) + " damaged"; });
    causes.hear<kit::PickedUp>(world, [](const kit::PickedUp&) { return "picked up"; });
    causes.hear<Happening>(world, [](const Happening& happening) {
      return std::array{"shot", "hit", "hero hit", "died", "gained", "broke", "wave"}.at(
          happening.what);
    });
  }

  World world;
  demo::CauseLog causes;
  Entity hero;
  inlay::Schedule rules = make_rules();
};

TEST_F(Fighting, BulletsKillForScoreStopAtWallsAndWearCratesDown) {
  start("1.......#..\n+##########\n.##########");
  const Entity near = put("crawler", {6, 0});
  const Entity behind = put("crawler", {9, 0});
  run(60, {.aim_x = 1});
  EXPECT_FALSE(world.alive(near));
  EXPECT_EQ(health(behind), 10);
  EXPECT_EQ(world.resource<Waves>().score, 10);
  run(600, {.aim_y = 1});
  EXPECT_EQ(world.resource<TileMap>().at({0, 1}), kit::Tile::floor);
}

TEST_F(Fighting, EnemiesFindTheirWayRoundWallsAndBiteWithMercyBetween) {
  start("1#.\n.#.\n...");
  put("crawler", {2, 0});
  for (int tick = 0; tick < 300 && health(hero) == 100; ++tick) run(1);
  EXPECT_EQ(health(hero), 92);
  run(20);
  EXPECT_EQ(health(hero), 92);
  run(10);
  EXPECT_EQ(health(hero), 84);
}

TEST_F(Fighting, ALargeEnemyBitesAndIsHitFromAsFarAsItsRadius) {
  start("1........");
  const Entity giant = put("brute", {4, 0});
  world.edit<Look>(giant).radius = 5;
  run(1, {.aim_x = 1});
  EXPECT_EQ(health(giant), 110 - 6);
  EXPECT_EQ(health(hero), 100 - 22);
}

TEST_F(Fighting, AnEnemyIsPushedOnlyByAnEarlierOneInItsCell) {
  start("1#...");
  rules.system("hunt").pause();
  const auto put_at = [&](float x) { return demo::spawn(world, "crawler", Position{x, 0.5F}); };
  const std::array crowd{put_at(3.5F), put_at(3.9F), put_at(4.1F)};
  run(1);
  EXPECT_EQ(world.get<Position>(crowd[0]).x, 3.5F);
  EXPECT_NEAR(world.get<Position>(crowd[1]).x, 3.93, 1e-4);
  EXPECT_EQ(world.get<Position>(crowd[2]).x, 4.1F);
}

TEST_F(Fighting, AnArmedEnemyKeepsItsRangeAndFires) {
  start("1...........");
  const Entity spitter = put("spitter", {11, 0});
  run(900);
  EXPECT_NEAR(world.get<Position>(spitter).x, 8.5, 0.1);
  EXPECT_LT(health(hero), 100);
}

TEST_F(Fighting, ItemsHealAndArmUntilTheAmmoRunsOut) {
  start("1..");
  world.edit<Health>(hero).points = 80;
  put("medkit", {0, 0});
  put("shotgun", {0, 0});
  run(1, {.aim_x = 1});
  EXPECT_EQ(health(hero), 100);
  EXPECT_EQ(world.query<With<Bullet>>().count(), 9U);
  EXPECT_TRUE(world.query<With<kit::Pickup>>().empty());
  run(40 * 22, {.aim_x = 1});
  EXPECT_EQ(world.get<Weapon>(hero).name, "pistol");
}

TEST_F(Fighting, ADeathLeadsBackToItsShotOnEitherSide) {
  start("1...........");
  hear_events();
  put("crawler", {6, 0});
  run(60, {.aim_x = 1});
  EXPECT_THAT(causes.chain_from("died"), ElementsAre("died", "enemy damaged", "hero fired"));

  run(60);
  world.edit<Health>(hero).points = 1;
  put("spitter", {3, 0});
  run(60);
  EXPECT_THAT(causes.chain_from("died"), ElementsAre("died", "hero damaged", "enemy fired"));
}

TEST_F(Fighting, AGainLeadsBackToItsPickupAndABrokenCrateToItsShot) {
  start("1.+");
  hear_events();
  put("minigun", {0, 0});
  run(300, {.aim_x = 1});
  EXPECT_THAT(causes.chain_from("gained"), ElementsAre("gained", "picked up"));
  EXPECT_THAT(causes.chain_from("broke"), ElementsAre("broke", "hero fired"));
}

TEST_F(Fighting, PeopleAndAlliesAreNamedInEveryGame) {
  world = new_game({1, 1});
  const Entity first = world.find("player 1");
  EXPECT_TRUE(world.has<kit::Controller>(first));
  run(1, {.restart = true});
  EXPECT_FALSE(world.alive(first));
  EXPECT_TRUE(world.has<kit::Controller>(world.find("player 1")));
  EXPECT_TRUE(world.has<Ally>(world.find("player 2")));
}

TEST_F(Fighting, ThousandsOfBulletsFlyAtOnce) {
  std::string field;
  for (int row = 0; row < 30; ++row)
    field += std::string(15, '.') + (row == 15 ? '1' : '.') + std::string(15, '.') + '\n';
  start(field.c_str());
  put("nova", {15, 15});
  run(100, {.aim_x = 1});
  EXPECT_GT(world.query<With<Bullet>>().count(), 2000U);
}

TEST_F(Fighting, WavesGrowTakeTheUsersEnemiesAndEndInANewGame) {
  start("1#E", true);
  const auto clear_wave = [&] {
    run(150);
    while (world.resource<Waves>().budget > 0) run(1);
    const std::vector<Entity> enemies = world.query<With<Enemy>>().entities();
    for (const Entity enemy : enemies) world.send(Damage{enemy, 1000});
    const auto custom =
        std::ranges::count_if(enemies, [&](Entity enemy) { return health(enemy) == 77; });
    run(1);
    return std::pair(world.resource<Waves>().score, custom);
  };
  EXPECT_EQ(clear_wave(), std::pair(120, std::ptrdiff_t{0}));
  world.set_resource(
      Mods{R"({"name": "ogre", "extends": "crawler", "components": {"Health": [77]}})"});
  const auto [score, ogres] = clear_wave();
  EXPECT_EQ(score, 120 + 200);
  EXPECT_GT(ogres, 0);

  world.send(Damage{hero, 1000});
  run(2);
  EXPECT_TRUE(world.resource<Waves>().is_over);
  run(360);
  EXPECT_EQ(world.query<With<Hero>>().count(), 1U);
  EXPECT_EQ(std::pair(world.resource<Waves>().score, world.resource<Campaign>().best_score),
            std::pair(0, 320));
}

TEST_F(Fighting, SeededBotGamesRunWithoutErrorAndPassTheSyncTest) {
#ifdef NDEBUG
  constexpr std::uint64_t games = 100;
#else
  constexpr std::uint64_t games = 1;  // An unoptimised build is fifty times slower.
#endif
  for (std::uint64_t seed = 1; seed <= games; ++seed) {
    world = new_game({0, 1 + static_cast<int>(seed % 2), seed});
    inlay::SyncTest test(world, schema(), [&](World& same) { rules.run(same, kit::tick_seconds); });
    for (int tick = 0; tick < 1200; ++tick) {
      if (seed <= 3 && tick % 8 == 0) {
        ASSERT_FALSE(test.advance());
      } else {
        rules.run(world, kit::tick_seconds);
      }
    }
    EXPECT_GT(world.resource<Campaign>().best_score, 0) << seed;
  }
}

}  // namespace
}  // namespace arena
