#include "io/town.hpp"
#include "reflect/states.hpp"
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

/// Against states::First, flags and alternatives have been inserted and reordered.
struct Reshuffled {
  enum class Element : std::int16_t { none = 0, shock = 1, venom = 2, fire = 4, frost = -32768 };
  using Prize = std::variant<std::vector<float>, std::vector<int>, std::optional<std::string>, bool,
                             int, std::vector<Element>>;
};

namespace early {
enum class Element { fire = 1, frost = 2, venom = 4 };
enum class Code { ok, bad, missing = 404 };
struct Life {
  explicit Life(int start) : points(start) {}
  int points;
};
}  // namespace early

namespace late {
enum class Element { shock = 1, flame = 2, frost = 4, mist = 8 };
enum class Code { ok, odd, bad, missing = 404 };
struct Life {
  explicit Life(int start) : points(start) {}
  int points;
  float scale = 1.5F;
};
}  // namespace late

namespace {

template <class T>
struct Slot {
  T value;
};

/// Saves an `Old` and loads it as a `New`, under one name.
template <class New, class Old>
inlay::Result<New> upgraded(Old value, inlay::Schema later = {}) {
  inlay::Schema earlier;
  earlier.add<Slot<Old>>("Slot");
  later.add<Slot<New>>("Slot");
  inlay::World world;
  const inlay::Entity entity = world.spawn(Slot<Old>{std::move(value)});
  const inlay::Result<void> done = load_bytes(world, later, *save_bytes(world, earlier));
  if (!done) return done.error();
  return world.get<Slot<New>>(entity).value;
}

/// A schema with the upgrades that `declare` gives it.
template <class Declare>
inlay::Schema declaring(Declare declare) {
  inlay::Schema schema;
  declare(inlay::Upgrades(schema));
  return schema;
}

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

TEST(Upgrades, KeepTheMeaningOfEveryStateInBothFormats) {
  using Later = states::States<Reshuffled>;
  inlay::Schema earlier;
  inlay::Schema later;
  earlier.add<states::States<states::First>>("States");
  later.add<Later>("States");
  EXPECT_TRUE(support::holds_for_all(60, [&](support::Tape& tape) {
    const auto format = tape.one_in(2) ? inlay::SaveFormat::json : inlay::SaveFormat::binary;
    support::Tape again = tape;
    inlay::World world;
    const inlay::Entity entity = world.spawn(states::draw<states::First>(tape));
    load_bytes(world, later, *save_bytes(world, earlier, {.format = format})).value();
    REQUIRE(world.get<Later>(entity) == states::draw<Reshuffled>(again));
  }));
}

TEST(Upgrades, RenameAndDropEachFlagOfACombinationOrFail) {
  const auto renames = [](const inlay::Upgrades& upgrades) {
    upgrades.rename("Element.fire", "flame").drop("Element.venom");
  };
  EXPECT_FAILS(upgraded<late::Element>(early::Element{3}), "Slot.value", "Element.fire");
  EXPECT_EQ(*upgraded<late::Element>(early::Element{7}, declaring(renames)), late::Element{6});
  EXPECT_EQ(*upgraded<late::Element>(early::Element{2 | 64}), late::Element{4 | 64});
  EXPECT_EQ(*upgraded<late::Element>(early::Element{-1}, declaring(renames)), late::Element{-1});
  EXPECT_FAILS(upgraded<late::Element>(early::Element{2 | 8}), "10", "migration");
}

TEST(Upgrades, DropTheEntryWhoseKeyIsADroppedName) {
  using Levels = std::map<late::Element, int>;
  const auto drops = [](const inlay::Upgrades& upgrades) { upgrades.drop("Element.venom"); };
  const std::map<early::Element, int> old{{early::Element::frost, 2}, {early::Element::venom, 3}};
  EXPECT_EQ(*upgraded<Levels>(old, declaring(drops)), (Levels{{late::Element::frost, 2}}));
}

TEST(Upgrades, MapFlagsThatAMigrationMovesButNotANumberThatItWrites) {
  const auto migrated = [](const std::function<void(inlay::Value&)>& change) {
    return *upgraded<std::vector<late::Element>>(
        early::Element{3}, declaring([&](const inlay::Upgrades& upgrades) {
          upgrades.rename("Element.fire", "flame").migrate(1, [&](inlay::Migration& save) {
            save.each("Slot", [&](inlay::Value& slot) { change(slot["value"]); });
          });
        }));
  };
  EXPECT_EQ(migrated([](inlay::Value& old) {
              old = inlay::Value::List{old, old.as<int>() << 1, "shock|mist"};
            }),
            (std::vector{late::Element{6}, late::Element{6}, late::Element{9}}));
}

TEST(Upgrades, KeepANumberWithNoNameUnlessItsMeaningMayHaveChanged) {
  inlay::Schema ranged;
  ranged.add<late::Code>().range<400, 499>();
  EXPECT_EQ(*upgraded<late::Code>(early::Code::missing, std::move(ranged)), late::Code::missing);
  EXPECT_EQ(*upgraded<early::Code>(late::Code{8}), early::Code{8});
  EXPECT_FAILS(upgraded<late::Code>(early::Code{2}), "has no name");
  EXPECT_FAILS(upgraded<early::Code>(late::Code{3}), "has no name");
}

TEST(Upgrades, FollowAlternativesThatHaveNoNameOfTheirOwnOrFail) {
  using Twins = std::variant<int, int, Slot<float>, Slot<bool>, std::vector<int>>;
  using Shifted = std::variant<bool, Slot<bool>, int, int, std::vector<double>, Slot<float>>;
  using Fewer = std::variant<int, Slot<bool>, std::vector<std::string>>;
  EXPECT_EQ(std::get<3>(*upgraded<Shifted>(Twins(std::in_place_index<1>, 5))), 5);
  EXPECT_EQ(std::get<5>(*upgraded<Shifted>(Twins(Slot<float>{2}))).value, 2);
  EXPECT_EQ(std::get<4>(*upgraded<Shifted>(Twins(std::vector{8}))), std::vector{8.0});
  EXPECT_TRUE(std::get<1>(*upgraded<Fewer>(Twins(Slot<bool>{true}))).value);
  for (const Twins& lost : {Twins(), Twins(Slot<float>{}), Twins(std::vector<int>())}) {
    EXPECT_FAILS(upgraded<Fewer>(lost), "Slot.value", "no one alternative");
  }
  EXPECT_EQ(upgraded<Fewer>(Slot<bool>{})->index(), 1U);
}

class WithoutADefaultConstructor : public testing::Test {
 protected:
  WithoutADefaultConstructor() {
    earlier.add<early::Life>("Life").field("points", &early::Life::points);
    later.add<late::Life>("Life")
        .field("points", &late::Life::points)
        .field("scale", &late::Life::scale);
  }

  inlay::Schema earlier;
  inlay::Schema later;
  inlay::World world;
};

TEST_F(WithoutADefaultConstructor, ANewFieldFailsTheLoadUntilAMigrationSetsIt) {
  const inlay::Entity entity = world.spawn(early::Life(3));
  const std::string bytes = *save_bytes(world, earlier);
  load_bytes(world, earlier, bytes).value();
  EXPECT_FAILS(load_bytes(world, later, bytes), "Life.scale", "default constructor");
  inlay::Upgrades(later).migrate(1, [](inlay::Migration& save) {
    save.each("Life", [](inlay::Value& life) { life["scale"] = 2; });
  });
  load_bytes(world, later, bytes).value();
  EXPECT_TRUE(world.get<late::Life>(entity).points == 3 &&
              world.get<late::Life>(entity).scale == 2);
}

TEST_F(WithoutADefaultConstructor, ABlueprintMustSetEveryField) {
  inlay::Blueprints things(later);
  EXPECT_FAILS(things.add(inlay::Blueprint("imp").set("Life.points", 1)), "Life.scale");
  things.add(inlay::Blueprint("imp").set("Life.points", 1).set("Life.scale", 3)).value();
  things.add(inlay::Blueprint("orc").with(late::Life(1)).set("Life.points", 9)).value();
  EXPECT_EQ(things.try_get<late::Life>("imp")->scale, 3);
  EXPECT_EQ(things.try_get<late::Life>("orc")->scale, 1.5F);
}

TEST_F(WithoutADefaultConstructor, AReferenceThatIsLeftOutFailsTheSave) {
  struct Gauge {
    int& source;
    int shown;
  };
  int level = 0;
  later.add<Gauge>("Gauge").field("shown", &Gauge::shown);
  world.spawn(Gauge{level, 1});
  EXPECT_FAILS(save_bytes(world, later), "Gauge", "no default constructor");
}

}  // namespace
