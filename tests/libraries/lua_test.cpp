#include <gmock/gmock.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <inlay/inlay.hpp>
#include <map>
#include <optional>
#include <random>
#include <variant>

#include "script.hpp"
#include "support/expect_error.hpp"

namespace lua_test {

using inlay::Entity;

struct Life {
  int points = 0;
  int armour = 0;
};

struct Bag {
  std::uint64_t seed = 0;
  std::int64_t debt = 0;
  Entity owner;
  std::optional<int> lock;
  std::vector<std::optional<int>> pockets;
  std::map<std::string, Entity> friends;
  std::variant<int, Entity> charm;
};

class LuaScript : public testing::Test {
 protected:
  LuaScript() {
    schema_.add<Life>();
    schedule_.add("script", [this](inlay::World&) { outcome_ = script_.run(0.5F); });
  }
  ~LuaScript() override { std::filesystem::remove(path_); }

  inlay::Result<void> load(const std::string& source) {
    std::ofstream(path_) << source;
    return script_.load();
  }

  inlay::Result<void> tick() {
    schedule_.run(world_, 0.5F);
    return outcome_;
  }

  std::string text(const char* path) {
    return *inlay::property(world_, schema_, hero_, path)->text();
  }
  int points() { return world_.get<Life>(hero_).points; }

  /// A script whose one system has `body` on its second line.
  static std::string on_life(const std::string& body) {
    return "system('s', {'Life'}, function(dt, entity, life)\n" + body + "\nend)\n";
  }

  // Short, since Lua cuts a long path in its messages.
  std::filesystem::path path_ = std::to_string(std::random_device()()) + ".lua";
  inlay::Schema schema_;
  inlay::World world_;
  inlay::Schedule schedule_;
  scripting::Script script_{world_, schema_, path_};
  inlay::Result<void> outcome_;
  Entity hero_ = world_.spawn(Life{});
};

TEST_F(LuaScript, AComponentKeepsItsValuesWhileItGainsLosesAndRetypesFields) {
  load(
      "component('Mana', {{'points', 'i32', 10}, {'spent', 'u8'}})\n"
      "system('s', {'Life', '!Mana'}, function(dt, e) world.set(e, 'Mana', {points = 3}) end)")
      .value();
  tick().value();
  EXPECT_EQ(text("Mana"), "{points: 3, spent: 0}");

  load(
      "component('Mana', {{'spells', 'vector<string>', {'heal'}}, {'points', 'f64'}})\n"
      "system('s', {'Mana'}, function(dt, e, mana)\n"
      "  mana.points = mana.points + dt; table.insert(mana.spells, 'fly') end)")
      .value();
  tick().value();
  EXPECT_EQ(text("Mana"), R"({spells: ["heal", "fly"], points: 3.5})");
}

TEST_F(LuaScript, AFileThatFailsToLoadLeavesTheOldCodeAndValues) {
  const std::string types = "component('A', {{'x', 'i32', 1}}) component('B', {{'y', 'i32', 300}})";
  load(types + on_life("life.points = life.points + 1")).value();
  inlay::add_component(world_, schema_, hero_, "A").value();
  inlay::add_component(world_, schema_, hero_, "B").value();

  const std::string drop = "component('A', {})\n";
  EXPECT_REFUSED(*load(drop + "x = = 1"), ".lua:2:", "unexpected symbol");
  EXPECT_REFUSED(*load(drop + "x = nil + 1"), ".lua:2:", "arithmetic");
  EXPECT_REFUSED(*load(drop + "error({})"), ".lua:2:");
  EXPECT_REFUSED(*load(drop + "component('C', {'x'})"), ".lua:2:", "{name, type");
  EXPECT_REFUSED(*load(drop + "system('s', {'Lif'}, print)"), ".lua:2:", "Life");
  EXPECT_REFUSED(*load(drop + "system('s', {'Life'})"), ".lua:2:", "function expected");
  EXPECT_REFUSED(*load(drop + "world.spawn{}"), ".lua:2:", "only a system");
  EXPECT_REFUSED(*load(drop + "component('B', {{'y', 'u8'}})"), ".lua: ", "B.y", "300");
  EXPECT_REFUSED(*load(drop + "component('Life', {})"), ".lua: ", "C++ type");
  std::filesystem::remove(path_);
  EXPECT_REFUSED(*script_.load(), "cannot open");

  tick().value();
  EXPECT_EQ(points(), 1);
  EXPECT_EQ(text("A.x"), "1");
}

TEST_F(LuaScript, ASystemThatFailsNamesItsLineAndGivesWayToTheVersionBefore) {
  load(on_life("life.points = life.points + 1")).value();
  tick().value();
  const std::pair<const char*, const char*> mistakes[] = {
      {"life.points = life.pionts + 1", ".lua:2: attempt to perform arithmetic"},
      {"assert(false, 'no')", ".lua:2: no"},
      {"world.set(entity, 'Life', {points = 'many'})", ".lua:2: Life.points: expected"},
      {"world.get(entity + 0.0, 'Life')", ".lua:2: expected an entity"},
      {"world.set(false, 'Life')", ".lua:2: set<Life>"},
      {"component('Late', {})", ".lua:2: a system cannot"},
      {"life.points = 0.5", ".lua:1: system s: Life.points: expected"},
      {"life.points = life.pionts", ".lua:1: system s: Life.points: expected"},
      {"life.pionts = 1", ".lua:1: system s: Life: "},
      {"life.points = print", ".lua:1: system s: a world cannot hold a function"},
      {"life.points = life", ".lua:1: system s: a table is nested too deep"}};
  for (int expected = 1; const auto& [body, message] : mistakes) {
    const std::string words = message;
    load(on_life(body)).value();
    EXPECT_REFUSED(*tick(), words);
    tick().value();
    EXPECT_EQ(points(), ++expected);
  }
}

TEST_F(LuaScript, OldCodeIsNotRunOnNewFields) {
  load("component('A', {{'x', 'i32'}})" + on_life("life.points = life.points + 1")).value();
  tick().value();
  load("component('A', {{'y', 'i32'}})" + on_life("error('no')")).value();
  EXPECT_REFUSED(*tick(), "no");
  tick().value();
  EXPECT_EQ(points(), 1);
}

TEST_F(LuaScript, AFileIsLoadedAgainOnlyWhenItHasBeenWritten) {
  load("local runs = 0 " + on_life("runs = runs + 1; life.points = runs")).value();
  tick().value();
  script_.load_if_changed().value();
  tick().value();
  EXPECT_EQ(points(), 2);

  const auto later = std::filesystem::last_write_time(path_) + std::chrono::seconds(2);
  std::ofstream(path_) << on_life("life.points = 50");
  std::filesystem::last_write_time(path_, later);
  script_.load_if_changed().value();
  tick().value();
  EXPECT_EQ(points(), 50);
}

TEST_F(LuaScript, LargeIntegersHandlesAndEmptyOptionalsSurviveTheTrip) {
  schema_.add<Bag>();
  const Entity far = Entity::from_bits(0xffff'fffe'0000'0007);
  world_.set(hero_, Bag{UINT64_MAX, INT64_MIN, {}, 4, {1, {}}, {{"far", far}}, far});
  load(R"(system('s', {'Bag'}, function(dt, entity, bag)
    assert(not bag.owner and bag.pockets[2] == none)
    bag.seed = bag.seed - 1
    bag.debt = bag.debt + 1
    bag.owner = bag.charm.Entity
    bag.charm = {Entity = entity}
    bag.lock = nil
    table.insert(bag.pockets, 1, none)
    table.insert(bag.friends, {'nobody', false})
  end))")
      .value();
  tick().value();
  const Bag& bag = world_.get<Bag>(hero_);
  EXPECT_EQ(bag.seed, UINT64_MAX - 1);
  EXPECT_EQ(bag.debt, INT64_MIN + 1);
  EXPECT_EQ(bag.owner, far);
  EXPECT_EQ(std::get<Entity>(bag.charm), hero_);
  EXPECT_FALSE(bag.lock);
  EXPECT_EQ(text("Bag.pockets"), "[none, 1, none]");
  EXPECT_EQ(bag.friends, (std::map<std::string, Entity>{{"far", far}, {"nobody", {}}}));

  load("system('s', {'Bag'}, function(dt, entity, bag) bag.owner = nil end)").value();
  tick().value();
  EXPECT_FALSE(bag.owner);
}

TEST_F(LuaScript, OnlyWhatASystemChangesIsWrittenBack) {
  inlay::Tracker<Life> tracker(world_);
  static_cast<void>(tracker.update());
  load(on_life("life.points = life.points")).value();
  tick().value();
  EXPECT_TRUE(tracker.update().changed.empty());

  load(on_life("life.points = 1; world.set(entity, 'Life', {armour = 2})")).value();
  tick().value();
  EXPECT_EQ(text("Life"), "{points: 1, armour: 2}");
}

TEST_F(LuaScript, ASystemSpawnsDestroysAndKeepsAResource) {
  load(R"(component('Score', {{'kills', 'i32'}, {'heir', 'Entity'}})
    system('s', {'Life', 'Score?'}, function(dt, entity, life, own)
      assert(own == nil and not world.remove(entity, 'Score'))
      local score = world.resource('Score') or {kills = 0}
      local heir = world.spawn{Life = {points = world.get(entity, 'Life').points + 1}}
      life.points = -1
      assert(world.destroy(entity) and not world.alive(entity))
      world.set_resource('Score', {kills = score.kills + 1, heir = heir})
    end))")
      .value();
  tick().value();
  tick().value();
  const inlay::Value score = *inlay::resource_property(world_, schema_, "Score")->get();
  EXPECT_EQ(score["kills"], 2);
  EXPECT_EQ(world_.get<Life>(score["heir"].as<Entity>()).points, 2);
  EXPECT_EQ(world_.size(), 1U);
}

TEST_F(LuaScript, AScriptCanCatchAnExceptionFromCxx) {
  world_.on_change<Life>([](inlay::World&, Entity) { throw std::runtime_error("no healing"); });
  load(on_life("local ok, why = pcall(world.set, entity, 'Life', {armour = 1})\n"
               "if not ok and why:find('no healing') then life.points = 9 end"))
      .value();
  tick().value();
  EXPECT_EQ(points(), 9);
}

}  // namespace lua_test
