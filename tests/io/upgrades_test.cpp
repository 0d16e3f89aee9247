#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace first_release {
enum class Mood { calm, angry, asleep };
struct Hero {
  std::int16_t hp = 0;
  float speed = 0;
  Mood mood = Mood::calm;
  std::string motto;
};
struct Hit {
  int damage = 0;
};
}  // namespace first_release

namespace wider {
enum class Mood { asleep, bored, angry, calm };
struct Hero {
  std::string motto;
  double speed = 0;
  int level = 7;
  Mood mood = Mood::bored;
  std::int64_t hp = 0;
};
struct Hit {
  double damage = 0;
  bool critical = true;
};
}  // namespace wider

namespace narrower {
enum class Mood { calm, furious };
struct Champion {
  std::int8_t health = 0;
  Mood mood = Mood::calm;
};
struct Pace {
  int steps = 0;
};
}  // namespace narrower

namespace {

class Upgrading : public testing::Test {
 protected:
  Upgrading() {
    inlay::Schema old;
    old.add<first_release::Hero, first_release::Hit>();
    hero = world.spawn(first_release::Hero{300, 1.5F, first_release::Mood::angry, "onward"});
    world.send(first_release::Hit{4});
    bytes = *inlay::save_bytes(world, old);
    world = inlay::World();
  }

  inlay::Result<void> load() { return inlay::load_bytes(world, schema, bytes); }

  inlay::Schema schema;
  inlay::World world;
  inlay::Entity hero;
  std::string bytes;
};

TEST_F(Upgrading, MatchesNamesWidensNumbersAndGivesDefaults) {
  schema.add<wider::Hero, wider::Hit>();
  load().value();
  const auto& now = world.get<wider::Hero>(hero);
  EXPECT_EQ(std::tie(now.motto, now.speed, now.level, now.mood, now.hp),
            std::tuple(std::string("onward"), 1.5, 7, wider::Mood::angry, std::int64_t{300}));
  EXPECT_TRUE(world.kind(hero).has<wider::Hero>());

  double damage = 0;
  inlay::Schedule rules;
  rules.add("read", [&](inlay::EventReader<wider::Hit> hits) {
    for (const wider::Hit& hit : hits) damage += hit.critical ? hit.damage : 0;
  });
  rules.run(world, 1);
  EXPECT_EQ(damage, 4);
}

TEST_F(Upgrading, LosesNothingUnlessToldTo) {
  schema.add<narrower::Champion, narrower::Pace>();
  const inlay::Upgrades upgrades(schema);
  EXPECT_FAILS(load(), "Hero", "would be lost");
  upgrades.rename("Hero", "Champion");
  EXPECT_FAILS(load(), "Hit", "would be lost");
  upgrades.drop("Hit");
  EXPECT_FAILS(load(), "Champion.hp", "would be lost");
  upgrades.rename("Champion.hp", "health");
  EXPECT_FAILS(load(), "Champion.health", "300");
  EXPECT_EQ(world.size(), 0U);

  upgrades.migrate(1, [](inlay::Migration& save) {
    save.each("Hero", [](inlay::Value& value) { value["hp"] = value["hp"].as<int>() / 3; });
  });
  upgrades.migrate(2, [](inlay::Migration& save) {
    for (const inlay::Entity entity : save.entities("Hero")) {
      inlay::Value pace;
      pace["steps"] = 10 * save.try_edit(entity, "Hero")->take("speed").as<double>();
      save.set(entity, "Pace", pace);
    }
  });
  EXPECT_FAILS(load(), "angry");
  upgrades.rename("Mood.angry", "furious").drop("Champion.motto");
  load().value();
  EXPECT_EQ(world.get<narrower::Champion>(hero).health, 100);
  EXPECT_EQ(world.get<narrower::Champion>(hero).mood, narrower::Mood::furious);
  EXPECT_EQ(world.get<narrower::Pace>(hero).steps, 15);

  // A save of the latest version is not migrated again, and an older game refuses it.
  bytes = *inlay::save_bytes(world, schema);
  load().value();
  EXPECT_EQ(world.get<narrower::Champion>(hero).health, 100);
  EXPECT_FAILS(inlay::load_bytes(world, inlay::Schema(), bytes), "newer version of the game");
}

TEST_F(Upgrading, ReportsAMigrationThatFails) {
  schema.add<wider::Hero, wider::Hit>();
  inlay::Upgrades(schema).migrate(3, [&](inlay::Migration& save) { save.take(hero, "Shield"); });
  EXPECT_FAILS(load(), "migration to version 3", "has no Shield");
}

TEST(Upgrades, LeaveLinksEventsAndMarksAsTheyWere) {
  inlay::Schema later = game::make_schema();
  later.add<town::Citizen, town::Rumour, town::Gate, town::Chronicle>();
  inlay::Upgrades(later).migrate(1, [](inlay::Migration& save) {
    for (const char* type : {"Citizen", "Rumour", "Likes", "Everything"})
      save.each(type, [](inlay::Value&) {});
  });
  inlay::World straight = town::make_world(60);
  inlay::World world;
  inlay::load_bytes(world, later, *inlay::save_bytes(straight, town::schema())).value();
  town::run(straight, 20);
  town::run(world, 20);
  EXPECT_EQ(town::text_of(world), town::text_of(straight));
}

}  // namespace
