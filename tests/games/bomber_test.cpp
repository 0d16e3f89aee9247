#include <gmock/gmock.h>
#include <inlay/history.hpp>

#include "bomber/game.hpp"
#include "bomber/systems.hpp"
#include "games/causes.hpp"

namespace bomber {
namespace {

using testing::ElementsAre;

class Bombing : public testing::Test {
 protected:
  /// Past the countdown.
  void start(const char* map, int people = 2, int bots = 0) {
    world = new_game({people, bots, 2, 1, map, "test"});
    run(countdown_ticks);
  }

  /// With the first player's actions.
  void run(int ticks, Actions actions = {}) {
    for (; ticks > 0; --ticks) {
      inlay::Inputs().send_from(1, actions).apply(world);
      rules.run(world, kit::tick_seconds);
    }
  }

  [[nodiscard]] Entity player(int seat = 0) const {
    for (const auto [entity, bomber] : world.query<const Bomber>()) {
      if (bomber.seat == seat) return entity;
    }
    return {};
  }

  void plant(Cell cell, int power, int ticks) {
    world.spawn(Bomb{{}, power}, Fuse{ticks}, kit::middle_of(cell));
    world.edit_resource<TileMap>().set(cell, Tile::occupied);
  }

  void give(Gift gift) {
    world.spawn(PowerUp{gift}, kit::Pickup{}, world.get<Position>(player()));
    run(1);
  }

  /// One row, with a star for fire.
  [[nodiscard]] std::string row(int y) const {
    std::string text;
    for (Cell cell{0, y}; cell.x < world.resource<TileMap>().width; ++cell.x)
      text += ".#+o"[static_cast<int>(world.resource<TileMap>().at(cell))];
    world.each([&](const Flame&, const Position& place) {
      if (kit::cell_at(place).y == y) text[static_cast<std::size_t>(place.x)] = '*';
    });
    return text;
  }

  [[nodiscard]] const Match& match() const { return world.resource<Match>(); }

  /// Describes each Happening with its column, as in "blast 3".
  void hear_events() {
    causes.hear<kit::PickedUp>(world, [](const kit::PickedUp&) { return "picked up"; });
    causes.hear<BombLaid>(world, [](const BombLaid& laid) { return "by " + laid.player; });
    causes.hear<PlayerDied>(world, [](const PlayerDied& died) { return died.player + " died"; });
    causes.hear<Happening>(world, [](const Happening& happening) {
      constexpr std::array words{"laid ", "blast ",     "broke ", "gained ",
                                 "died ", "wall fell ", "began ", "ended "};
      return words.at(happening.what) + std::to_string(kit::cell_at(happening.place).x);
    });
  }

  World world;
  demo::CauseLog causes;
  inlay::Schedule rules = make_rules();
};

TEST_F(Bombing, ABombSnapsToItsTileAndGoesOffOnTimeInFourDirections) {
  start(".......\n.......\n.......\n..1....\n.......\n.......\n......2");
  run(12, {.x = 1});
  run(1, {.primary = true});
  EXPECT_EQ(world.get<Position>(world.query<With<Bomb>>().single()).x, 3.5F);
  give(Gift::shield);
  run(147);
  EXPECT_EQ(row(3), "...o...");
  run(1);
  EXPECT_EQ(row(3), ".*****.");
  EXPECT_EQ(row(0) + row(1) + row(5) + row(6), "..........*......*..........");
  run(30);
  EXPECT_EQ(row(3), ".......");
}

TEST_F(Bombing, FireStopsAtWallsBreaksOneCrateSetsOffBombsAndKills) {
  start(".#....++..\n1##.######\n####...#2#");
  plant({5, 0}, 9, 1);
  plant({3, 0}, 1, 999);
  run(1);
  EXPECT_EQ(row(0) + row(1), ".#****++...##*######");
  run(30);
  EXPECT_EQ(row(0), ".#.....+..");
  EXPECT_EQ(match().phase, Phase::playing);
  plant({0, 0}, 1, 1);
  run(2);
  EXPECT_FALSE(player(0));
  EXPECT_THAT(match().wins, testing::ElementsAre(0, 1, 0, 0));
}

TEST_F(Bombing, ADeathLeadsBackThroughAChainReactionToTheLayingOfItsFirstBomb) {
  start("1.....2\n+######");
  hear_events();
  give(Gift::shield);
  plant({4, 0}, 2, 999);
  plant({2, 0}, 2, 999);
  run(151, {.primary = true});
  EXPECT_THAT(causes.chain_from("player 2 died"),
              ElementsAre("player 2 died", "died 6", "blast 4", "blast 2", "blast 0", "laid 0",
                          "by player 1"));
  EXPECT_THAT(causes.chain_from("broke 0"),
              ElementsAre("broke 0", "blast 0", "laid 0", "by player 1"));
  EXPECT_THAT(causes.chain_from("gained 0"), ElementsAre("gained 0", "picked up"));
}

TEST_F(Bombing, FireThatLingersStillLeadsBackToItsBlast) {
  start("1......\n######2");
  hear_events();
  plant({2, 0}, 1, 1);
  run(5);
  plant({3, 0}, 1, 999);
  run(15, {.x = 1});
  EXPECT_THAT(causes.chain_from("blast 3"), ElementsAre("blast 3", "blast 2"));
  EXPECT_THAT(causes.chain_from("died 1"), ElementsAre("died 1", "blast 2"));
}

TEST_F(Bombing, ADeathUnderAWallLeadsBackToItsFall) {
  start("1...2");
  hear_events();
  world.edit_resource<Match>().ticks = sudden_death_tick - 1;
  run(1);
  EXPECT_THAT(causes.chain_from("died 0"), ElementsAre("died 0", "wall fell 0"));
}

TEST_F(Bombing, PeopleAndBotsAreNamedAfterTheirSeatsInEveryRound) {
  start("1...2", 1, 1);
  const Entity first = player(0);
  EXPECT_EQ(world.name(first), "player 1");
  run(1, {.restart = true});
  EXPECT_FALSE(world.alive(first));
  EXPECT_EQ(world.name(player(0)), "player 1");
  EXPECT_EQ(world.name(player(1)), "player 2");
}

TEST_F(Bombing, FirePassesByThingsThatHaveNoPosition) {
  start("1...+\n####2");
  world.spawn(PowerUp{}, Bomb{}, Fuse{999}, Rubble{999});
  plant({3, 0}, 1, 1);
  run(1);
  EXPECT_EQ(row(0), "..**+");
}

TEST_F(Bombing, ABotIgnoresWhatIsOffTheMapAndStandsStillThereItself) {
  start("1......\n######2");
  const Position far_away{0, 1e8F};
  world.spawn(PowerUp{}, far_away);
  world.spawn(Bomb{}, far_away);
  world.spawn(Flame{}, kit::Lifetime{9}, far_away);
  plant({0, 0}, 2, 99);
  Bot bot{{6, 0}};
  EXPECT_EQ(plan(world, player(), bot).x, 1);
  world.set(player(), far_away);
  EXPECT_EQ(plan(world, player(), bot).y, 0);
}

TEST_F(Bombing, PowerUpsAddUpToTheirLimitsAndFireDestroysThem) {
  start("1...........\n###########2");
  run(40, {.x = 1, .primary = true});
  EXPECT_EQ(bombs_laid(world, player()), 1);
  for (int i = 0; i < 12; ++i) give(Gift::bomb), give(Gift::power), give(Gift::speed);
  EXPECT_EQ(world.get<Bomber>(player()).power, most_power);
  EXPECT_EQ(world.get<kit::Walker>(player()).speed, top_speed);
  run(70, {.x = 1, .primary = true});
  EXPECT_EQ(bombs_laid(world, player()), 9);
  const Entity item = world.spawn(PowerUp{}, Position{1.5F, 0.5F});
  run(5);
  EXPECT_FALSE(world.alive(item));
}

TEST_F(Bombing, ARemoteBombWaitsForItsOwner) {
  start("1......\n######2");
  give(Gift::remote);
  run(1, {.primary = true});
  run(400, {.x = 1});
  EXPECT_EQ(row(0), "o......");
  run(1, {.secondary = true});
  EXPECT_EQ(row(0), "***....");
}

TEST_F(Bombing, EffectsWearOff) {
  start("...1...\n######2");
  give(Gift::shield);
  give(Gift::curse);
  plant({2, 0}, 3, 1);
  run(5, {.x = 1});
  EXPECT_LT(world.get<Position>(player()).x, 3.5F);
  run(effect_ticks);
  run(10, {.x = 1});
  EXPECT_GT(world.get<Position>(player()).x, 3.5F);
  plant({2, 0}, 3, 1);
  run(1);
  EXPECT_FALSE(player());
}

TEST_F(Bombing, SuddenDeathFillsTheMapAndRoundsMakeAMatch) {
  start("1....\n..2..\n.....");
  for (int round = 1; round <= 2; ++round) {
    EXPECT_EQ(match().round, round);
    world.edit_resource<Match>().ticks = sudden_death_tick - 1;
    run(2);
    EXPECT_EQ(row(0), "#....");
    EXPECT_EQ(match().phase, round == 1 ? Phase::round_over : Phase::match_over);
    run(150 + countdown_ticks);
  }
  EXPECT_THAT(match().wins, testing::ElementsAre(0, 2, 0, 0));
  run(1, {.restart = true});
  EXPECT_EQ(std::tuple(match().wins[1], match().round, row(0)), std::tuple(0, 1, "....."));
}

TEST_F(Bombing, PauseStopsEverythingUntilItIsPressedAgain) {
  start("1....\n####2");
  plant({4, 0}, 0, 3);
  run(20, {.x = 1, .pause = true});
  run(20, {.x = 1});
  EXPECT_EQ(world.get<Position>(player()).x, 0.5F);
  EXPECT_EQ(row(0), "....o");
  run(3, {.pause = true});
  EXPECT_EQ(row(0), "....*");
}

TEST_F(Bombing, ABotFleesFireAndDigsItsWayToAKill) {
  start("#########\n#2..+..1#\n#.#######\n#########", 1, 1);
  plant({3, 1}, 5, 100);
  run(140);
  EXPECT_TRUE(player(1));
  run(900);
  EXPECT_THAT(match().wins, testing::ElementsAre(0, testing::Gt(0), 0, 0));
}

TEST_F(Bombing, ABotTakesOverFromAPeerThatLeaves) {
  start("1...2");
  inlay::Inputs().send(inlay::PeerLeft{2}).apply(world);
  run(1);
  EXPECT_TRUE(world.has<Bot>(player(1)));
}

TEST_F(Bombing, SeededBotMatchesAllEndAndPassTheSyncTest) {
#ifdef NDEBUG
  constexpr std::uint64_t matches = 100;
#else
  constexpr std::uint64_t matches = 1;  // An unoptimised build is fifty times slower.
#endif
  std::set<int> winners;
  for (std::uint64_t seed = 1; seed <= matches; ++seed) {
    world = new_game({0, 2 + static_cast<int>(seed % 3), 1, seed});
    inlay::SyncTest test(world, schema(), [&](World& same) { rules.run(same, kit::tick_seconds); });
    for (int tick = 0; tick < 60'000 && match().phase != Phase::match_over; ++tick) {
      if (seed <= 3 && tick < 400) {
        ASSERT_FALSE(test.advance());
      } else {
        rules.run(world, kit::tick_seconds);
      }
    }
    ASSERT_EQ(match().phase, Phase::match_over) << seed;
    winners.insert(match().winner);
  }
  EXPECT_EQ(winners.size(), std::min<std::size_t>(matches, 4));
}

}  // namespace
}  // namespace bomber
