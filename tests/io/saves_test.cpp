#include <gmock/gmock.h>

#include <bit>

#include "io/town.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace {

using inlay::Entity;
using inlay::SaveFormat;
using inlay::World;
using testing::ElementsAre;
using testing::HasSubstr;
using town::schema;
using town::text_of;

const inlay::SaveOptions all_formats[] = {{}, {.compress = false}, {.format = SaveFormat::json}};

World reloaded(const World& world, const inlay::SaveOptions& options = {}) {
  World copy;
  inlay::load_bytes(copy, schema(), *inlay::save_bytes(world, schema(), options)).value();
  return copy;
}

TEST(Saves, KeepEveryKindOfFieldToTheBit) {
  const World world = town::make_world(0);
  for (const inlay::SaveOptions& options : all_formats) {
    const World copy = reloaded(world, options);
    const Entity mayor = copy.find("mayor");
    const auto& all = copy.get<game::Everything>(mayor);
    const game::Everything expected = town::awkward(mayor);
    EXPECT_EQ(std::bit_cast<std::uint64_t>(all.mass), 0xfff8000000000123);
    EXPECT_TRUE(std::signbit(all.position.x));
    EXPECT_EQ(std::tie(all.low, all.high, all.title, all.owner, all.color, all.prices, all.seams,
                       all.seen, all.range),
              std::tie(expected.low, expected.high, expected.title, expected.owner, expected.color,
                       expected.prices, expected.seams, expected.seen, expected.range));
    EXPECT_EQ(all.items[0].name, expected.items[0].name);
    EXPECT_EQ(all.pairs.value(), 8);
    EXPECT_EQ(text_of(copy), text_of(world));
  }
}

TEST(Saves, LetAWorldGoOnExactlyAsItWouldHave) {
  EXPECT_TRUE(support::holds_for_all(8, [](support::Tape& tape) {
    World straight = town::make_world(static_cast<int>(tape.below(40)), tape.below(1000));
    World copy = town::make_world(static_cast<int>(tape.below(3)), 77);
    const std::string bytes = *inlay::save_bytes(straight, schema(), all_formats[tape.below(3)]);
    REQUIRE(inlay::load_bytes(copy, schema(), bytes).has_value());
    town::run(straight, 15);
    town::run(copy, 15);
    REQUIRE(text_of(copy) == text_of(straight));
  }));
}

TEST(Saves, OpenWithoutTheGameAndComeBackTheSame) {
  const World world = town::make_world(60);
  for (const inlay::SaveOptions& options : all_formats) {
    const inlay::OpenedSave opened =
        *inlay::open_save_bytes(*inlay::save_bytes(world, schema(), options));
    EXPECT_EQ(
        *inlay::property(opened.world, opened.schema, opened.world.find("mayor"), "Life.points")
             ->get(),
        3);
    World back;
    inlay::load_bytes(back, schema(), *inlay::save_bytes(opened.world, opened.schema)).value();
    EXPECT_EQ(text_of(back), text_of(world));
  }
}

TEST(Saves, OfFormatVersionOneStillOpenAndGoOn) {
  for (const char* name : {"town-1.inlay", "town-1.json"}) {
    World world;
    inlay::load(world, schema(), std::string(TESTS_FOLDER "io/files/") + name).value();
    EXPECT_EQ(text_of(world), text_of(town::make_world(60))) << name;
  }
}

TEST(Saves, DoNotDependOnTheOrderOfTypes) {
  inlay::Schema schemas[2];
  schemas[0].add<Position, Health>();
  schemas[1].add<Health, Position>();
  World worlds[2];
  worlds[0].spawn(Position{1, 2}, Health{3});
  worlds[1].spawn(Health{3}, Mesh{1}, Position{1, 2});
  EXPECT_EQ(*inlay::save_bytes(worlds[0], schemas[0]), *inlay::save_bytes(worlds[1], schemas[1]));
}

TEST(Saves, NameATypeThatTheSchemaLacks) {
  World world;
  const Entity entity = world.spawn(Position{});
  world.set(entity, Velocity{});
  EXPECT_FAILS(inlay::save_bytes(world, schema()), "Velocity", "not in the schema");
  world.remove<Velocity>(entity);
  world.send(Score{1});
  EXPECT_FAILS(inlay::save_bytes(world, schema()), "Score", "not in the schema");
}

TEST(Saves, RunOnlyResetObservers) {
  World world = town::make_world(0);
  const std::string bytes = *inlay::save_bytes(world, schema());
  std::string heard;
  world.on_add<Health>([&](World&, Entity) { heard += "add "; });
  world.on_remove<Health>([&](World&, Entity) { heard += "remove "; });
  world.on_reset([&](World&) { heard += "reset "; });
  inlay::load_bytes(world, schema(), bytes).value();
  EXPECT_EQ(heard, "reset ");
  world.each([&](const Health&) {
    EXPECT_REFUSED(inlay::load_bytes(world, schema(), bytes), "load", "loop");
  });
}

/// A world with something drawn, and a save in which its handle names another entity.
class LoadingAnotherLevel : public testing::Test {
 protected:
  LoadingAnotherLevel() {
    world.set_resource(Mesh{7});
    static_cast<void>(healths.update());
    static_cast<void>(meshes.update());
    EXPECT_EQ(by_mesh.count(5), 1U);
    EXPECT_EQ(by_health.count(1), 1U);
  }

  void load(const inlay::LoadOptions& options) {
    World other;
    ASSERT_EQ(other.spawn(Health{2}), entity);
    inlay::load_bytes(world, schema(), *inlay::save_bytes(other, schema()), options).value();
    EXPECT_EQ(world.resource<Mesh>().points, 7);
    EXPECT_EQ(by_health.count(1), 0U);
    EXPECT_EQ(by_health.count(2), 1U);
  }

  World world;
  Entity entity = world.spawn(Health{1}, Mesh{5});
  inlay::Tracker<Health> healths{world};
  inlay::Tracker<Mesh> meshes{world};
  inlay::Index<Health, &Health::points> by_health{world};
  inlay::Index<Mesh, &Mesh::points> by_mesh{world};
};

TEST_F(LoadingAnotherLevel, DropsTransientComponentsAndReplacesWhatTrackersKnow) {
  load({});
  EXPECT_FALSE(world.has<Mesh>(entity));
  EXPECT_EQ(by_mesh.count(5), 0U);
  world.set(entity, Mesh{6});
  for (const inlay::Changes& changes : {healths.update(), meshes.update()}) {
    EXPECT_THAT(changes.removed, ElementsAre(entity));
    EXPECT_THAT(changes.added, ElementsAre(entity));
    EXPECT_THAT(changes.changed, ElementsAre());
  }
  ++world.edit<Health>(entity).points;
  EXPECT_THAT(healths.update().changed, ElementsAre(entity));
}

TEST_F(LoadingAnotherLevel, KeepsThemWhenAsked) {
  load({.keep_transients = true});
  EXPECT_EQ(world.get<Mesh>(entity).points, 5);
  EXPECT_EQ(by_mesh.count(5), 1U);
  const inlay::Changes& changes = healths.update();
  EXPECT_THAT(changes.changed, ElementsAre(entity));
  EXPECT_TRUE(changes.added.empty() && changes.removed.empty());
}

TEST_F(LoadingAnotherLevel, KeepsThemIfItFails) {
  EXPECT_FALSE(inlay::load_bytes(world, schema(), "{}"));
  EXPECT_EQ(world.get<Mesh>(entity).points, 5);
  EXPECT_THAT(healths.update().removed, ElementsAre());
}

TEST(Saves, NeverRaiseAnEntityThatWasDeadOrLeftOut) {
  World world;
  const Entity dead = world.spawn(Health{1});
  const Entity left_out = world.spawn(Health{2});
  const Entity keeper = world.spawn(game::Tree{{{{}, dead}}, left_out});
  world.destroy(dead);
  for (inlay::SaveOptions options : all_formats) {
    options.only = std::vector{keeper};
    World loaded = reloaded(world, options);
    World merged;
    const Entity copy =
        inlay::merge_bytes(merged, schema(), *inlay::save_bytes(world, schema(), options))
            ->at(keeper);
    for (const auto& [each, holder] : {std::pair(&loaded, keeper), std::pair(&merged, copy)}) {
      EXPECT_EQ(each->size(), 1U);
      each->spawn_many(300, Health{});
      EXPECT_FALSE(each->alive(each->get<game::Tree>(holder).owner));
      EXPECT_FALSE(each->alive(each->get<game::Tree>(holder).branches[0].owner));
    }
  }
}

TEST(Saves, MergeAPartUnderNewHandles) {
  World world;
  const Entity ship = world.build("ship").with(Health{9}).spawn();
  const Entity outsider = world.spawn(Health{1});
  const Entity aft = world.build("aft").with(game::Tree{{}, ship}).spawn();
  const Entity fore = world.build("fore").spawn();
  inlay::set_parent(world, fore, ship);
  inlay::set_parent(world, aft, ship);
  inlay::link(world, aft, outsider, Likes{"far"});
  inlay::link(world, aft, fore, Likes{"near"});
  const Folder folder;
  inlay::save(world, schema(), folder / "ship.json", {.only = inlay::subtree(world, ship)}).value();

  int seen = 0;
  world.on_add<game::Tree>(
      [&](World& same, Entity born) { seen += inlay::parent(same, born) ? 1 : 0; });
  inlay::MergedEntities to = *inlay::merge(world, schema(), folder / "ship.json");
  EXPECT_EQ(world.size(), 7U);
  EXPECT_EQ(seen, 1);
  EXPECT_THAT(list(inlay::children(world, to[ship])), ElementsAre(to[fore], to[aft]));
  EXPECT_THAT(list(inlay::targets<Likes>(world, to[aft])), ElementsAre(to[fore]));
  EXPECT_EQ(world.get<game::Tree>(to[aft]).owner, to[ship]);
}

TEST(Saves, HoldAChainOfAHundredThousandParents) {
  World world;
  const Entities chain = world.spawn_many(100'000, Frozen{});
  for (std::size_t i = 1; i < chain.size(); ++i) inlay::set_parent(world, chain[i], chain[i - 1]);
  World copy = reloaded(world);
  EXPECT_EQ(inlay::parent(copy, chain.back()), chain[99'998]);
  copy.destroy(chain[0]);
  EXPECT_EQ(copy.size(), 0U);
}

TEST(Saves, GoThroughStreamsOneAfterAnother) {
  std::stringstream stream;
  for (const int ticks : {3, 9}) inlay::save(town::make_world(ticks), schema(), stream).value();
  World world;
  for (const std::uint64_t ticks : {3U, 9U}) {
    inlay::load(world, schema(), stream).value();
    EXPECT_EQ(world.resource<inlay::Time>().tick, ticks);
  }
  EXPECT_FAILS(inlay::load(world, schema(), stream), "empty");
}

TEST(Saves, InTheBackgroundHoldTheMomentOfTheCall) {
  const Folder folder;
  World world = town::make_world(30);
  const std::string before = text_of(world);
  auto saving = inlay::save_in_background(world, schema(), folder / "auto.json");
  town::run(world, 30);
  saving.get().value();
  EXPECT_EQ(bytes_of(folder / "auto.json"), before);
}

TEST(BadSaves, CutOrAlteredAnywhereNameTheFileAndLeaveTheWorld) {
  const Folder folder;
  World world = town::make_world(2);
  const std::string before = text_of(world);
  for (const inlay::SaveOptions& options : all_formats) {
    const std::string bytes = *inlay::save_bytes(town::make_world(9), schema(), options);
    for (std::size_t at = 0; at + 2 < bytes.size(); at += at < 48 ? 1 : 397) {
      EXPECT_FAILS(inlay::load(world, schema(), folder.write("cut", bytes.substr(0, at))), "cut:");
      if (options.format == SaveFormat::json) continue;
      std::string altered = bytes;
      altered[at] ^= 4;
      EXPECT_FAILS(inlay::load(world, schema(), folder.write("altered", altered)), "altered:");
    }
  }
  EXPECT_FAILS(inlay::load(world, schema(), folder / "missing"), "missing", "No such file");
  EXPECT_EQ(text_of(world), before);
}

TEST(BadSaves, OfANewerFormatAreRefusedAsSuch) {
  World world;
  std::string bytes = *inlay::save_bytes(world, schema());
  bytes[8] = 3;
  EXPECT_FAILS(inlay::load_bytes(world, schema(), bytes), "format version 3", "newer");
  bytes = replaced(text_of(world), "\"format_version\": 1", "\"format_version\": 7");
  EXPECT_FAILS(inlay::load_bytes(world, schema(), bytes), "format version 7", "newer");
}

TEST(BadSaves, CannotChangeWhatAChangeMarkMeans) {
  World world = town::make_world(5);
  const std::string text = text_of(world);
  const auto load = [&](const char* old, const std::string& with) {
    World fresh;
    return inlay::load_bytes(fresh, schema(), replaced(text, old, with));
  };
  EXPECT_FAILS(load("\"lost_on_write\": true", "\"lost_on_write\": false"), "lost_on_write false");
  EXPECT_FAILS(load("\"changed: ", "\"added: "), "added: main/", "lost_on_write true");
  EXPECT_FAILS(load("\"changed: ", "\"tracker "), "no mark is called");
}

TEST(BadSaves, InJsonGiveTheLineAndTheCause) {
  World world;
  const Entity first = world.spawn(Health{41});
  inlay::set_parent(world, world.spawn(Health{42}), first);
  const std::string text = text_of(world);
  const std::string line =
      ':' + std::to_string(1 + std::ranges::count(text.substr(0, text.find("41}")), '\n')) + ':';
  const auto load = [&](const char* old, const std::string& with) {
    return inlay::load_bytes(world, schema(), replaced(text, old, with));
  };
  EXPECT_FAILS(load("41}", "1e30}"), line, "Life.points", "whole number");
  EXPECT_FAILS(load("41}", "41, \"points\": 1}"), line, "twice");
  EXPECT_FAILS(load("\"points\": 41", "\"pints\": 41"), line, "points");
  EXPECT_FAILS(load("41}", "41,}"), line, "not valid JSON");
  EXPECT_FAILS(load("41}", std::string(100'000, '[')), line, "200 deep");
  EXPECT_FAILS(load("\"$id\": \"1v1\"", "\"$id\": \"0v1\""), "twice");
  EXPECT_FAILS(load("\"target\": \"0v1\"", "\"target\": \"1v1\""), "own ancestor");
  EXPECT_FAILS(load("\"$id\": \"1v1\"", "\"$id\": \"60000000v1\""), "limit");
  EXPECT_EQ(text_of(world), text);
}

TEST(BadSaves, MeetTheCallersLimits) {
  World world;
  world.spawn_many(10'000, Position{});
  const Folder folder;
  for (const inlay::SaveOptions& options : all_formats) {
    const std::string bytes = *inlay::save_bytes(world, schema(), options);
    EXPECT_FAILS(inlay::load_bytes(world, schema(), bytes, {.max_slots = 5000}), "max_slots");
    EXPECT_FAILS(inlay::load_bytes(world, schema(), bytes, {.max_bytes = 50'000}), "max_bytes");
    const inlay::LoadOptions tiny{.max_bytes = 100};
    std::stringstream stream(bytes);
    EXPECT_FAILS(inlay::load(world, schema(), stream, tiny), "max_bytes");
    EXPECT_FAILS(inlay::load(world, schema(), folder.write("big", bytes), tiny), "max_bytes");
    EXPECT_FAILS(inlay::merge(world, schema(), folder / "big", tiny), "max_bytes");
  }
}

struct Atlas {
  std::array<std::array<double, 6000>, 6000> texels;
};
struct Shelf {
  std::vector<Atlas> atlases;
};

TEST(Saving, RefusesATypeThatNoToolCouldOpenUnlessItIsUnused) {
  inlay::Schema types;
  types.add<Health, Shelf>();
  World world;
  const Entity entity = world.spawn(Health{1});
  EXPECT_EQ(inlay::open_save_bytes(*inlay::save_bytes(world, types))->world.size(), 1U);
  world.set(entity, Shelf{});
  for (const inlay::SaveOptions& options : all_formats) {
    EXPECT_FAILS(inlay::save_bytes(world, types, options), "cannot save", "256 MiB");
  }
}

TEST(Saving, RefusesAValueThatNestsTooDeeplyToOpen) {
  World world;
  game::Tree* leaf = &world.edit<game::Tree>(world.spawn(game::Tree{}));
  for (int level = 1; level < 100; ++level) leaf = &leaf->branches.emplace_back();
  for (const inlay::SaveOptions& options : all_formats) {
    EXPECT_TRUE(inlay::open_save_bytes(*inlay::save_bytes(world, schema(), options)));
  }
  leaf->branches.emplace_back();
  for (const inlay::SaveOptions& options : all_formats) {
    EXPECT_FAILS(inlay::save_bytes(world, schema(), options), "200 deep");
  }
}

TEST(Saves, InJsonReadTheSameAsEditorsWriteThem) {
  const std::string text = text_of(town::make_world(5));
  std::string crlf;
  for (const char letter : text) crlf += letter == '\n' ? "\r\n" : std::string(1, letter);
  for (const std::string& variant : {"\xef\xbb\xbf" + text, crlf, "// A comment\n" + text}) {
    World world;
    inlay::load_bytes(world, schema(), variant).value();
    EXPECT_EQ(text_of(world), text);
  }
}

}  // namespace
