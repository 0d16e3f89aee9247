#include <gmock/gmock.h>

#include <cmath>

#include "reflect/types.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace {

using game::Everything;
using game::Ore;
using inlay::Entity;
using inlay::Property;
using inlay::Value;
using inlay::World;
using testing::HasSubstr;

Everything sample() {
  Everything all;
  all.low = INT64_MIN;
  all.high = UINT64_MAX;
  all.mass = -0.0;
  all.ore = Ore::slag;
  all.title = "a \"b\"\n\x01 ý";
  all.position = {0.1F, -INFINITY};
  all.grid[1][0] = 5;
  all.items = {{"axe", 2}, {"none", 3}};
  all.flags = {true, false};
  all.prize = game::Item{"cup", 1};
  all.prices = {{"pear", 2}, {"a]b", 9}, {"apple", 1}};
  all.seams = {{{1, 2}, Ore::gold}};
  all.seen = {10, -1, 9};
  return all;
}

class Properties : public testing::Test {
 protected:
  Property at(std::string_view path) { return *whole.find(path); }
  const Everything& now() { return world.get<Everything>(entity); }

  inlay::Schema schema = game::make_schema();
  World world;
  Entity entity = world.spawn(sample(), Health{3});
  Property whole = *property(world, schema, entity, "Everything");
};

TEST_F(Properties, PrintWithUnorderedContainersSorted) {
  EXPECT_EQ(
      *whole.text(),
      R"({open: false, low: -9223372036854775808, high: 18446744073709551615, mass: -0, )"
      R"(ore: slag, layers: ground, title: "a \"b\"\n\u0001 ý", owner: null, )"
      R"(position: {x: 0.1, y: -inf}, grid: [[0, 0], [5, 0]], color: [0, 0, 0], )"
      R"(items: [{name: "axe", count: 2}, {name: "none", count: 3}], flags: [true, false], )"
      R"(queue: [], held: none, prize: {Item: {name: "cup", count: 1}}, )"
      R"(range: {first: 0, second: 0}, prices: {"a]b": 9, "apple": 1, "pear": 2}, )"
      R"(seams: [[{first: 1, second: 2}, gold]], seen: [-1, 9, 10], size: {x: 0, y: 0}, pairs: 0})");
  EXPECT_EQ(*at("title").text(), now().title);
}

TEST_F(Properties, AreCountedListedAndFoundByIndexNameOrPath) {
  EXPECT_EQ(whole.size(), 22U);
  EXPECT_EQ(whole.at(4)->name(), "ore");
  EXPECT_EQ(at("ITEMS[ 1 ].Count").path(), "Everything.items[1].count");
  EXPECT_EQ(at("items").at(1)->at(1)->type().name(), "u8");
  EXPECT_EQ(*at("grid[1][0]").get(), Value(5));
  EXPECT_EQ(*at("prices[pear]").get(), Value(2));
  EXPECT_EQ(*at("seams[[1, 2]]").get(), Value("gold"));
  EXPECT_EQ(*at("prize.name").get(), Value("cup"));
  EXPECT_EQ(*at("seen[2]").get(), Value(10));
  EXPECT_EQ(at("held").size() + at("mass").size(), 0U);
  EXPECT_THAT(problem(whole.at(22)), HasSubstr("22 parts"));
}

TEST_F(Properties, EachReadBackTheirOwnTextAndValueAtTheirOwnPath) {
  const std::string before = *whole.text();
  std::vector<Property> waiting{whole};
  for (std::size_t i = 0; i < waiting.size(); ++i) {
    const Property each = *property(world, schema, entity, waiting[i].path());
    for (Property& child : each.children()) waiting.push_back(std::move(child));
    if (each.path().find("seen[") != std::string::npos) continue;
    EXPECT_EQ(problem(each.set_text(*each.text())), "no problem");
    EXPECT_EQ(problem(each.set(*each.get())), "no problem");
  }
  EXPECT_GT(waiting.size(), 50U);
  world.set(entity, Everything{});
  ASSERT_TRUE(whole.set_text(before));
  EXPECT_EQ(*whole.text(), before);
}

TEST_F(Properties, TakeTextAsPeopleWriteIt) {
  for (const auto& [path, text] : std::initializer_list<std::pair<const char*, const char*>>{
           {"position", " 12,500; -3,250\r\n"},
           {"ore", "IRON"},
           {"open", "True"},
           {"layers", "3"},
           {"mass", "+1e3"},
           {"queue", "1;2 ; 3"},
           {"title", " a; b "},
           {"held", "rope; 4"},
           {"prize", "{string: gem}"},
           {"flags[1]", "1"},
           {"size", "{Y: 2,}"},
           {"pairs", "4"}}) {
    EXPECT_EQ(problem(at(path).set_text(text)), "no problem");
  }
  EXPECT_EQ(now().position, (Position{12.5F, -3.25F}));
  EXPECT_TRUE(now().ore == Ore::iron && now().open && now().layers == 3 && now().mass == 1000);
  EXPECT_EQ(now().queue, (std::deque{1, 2, 3}));
  EXPECT_EQ(now().title, " a; b ");
  EXPECT_TRUE(now().held->name == "rope" && now().held->count == 4 && now().flags[1]);
  EXPECT_EQ(std::get<std::string>(now().prize), "gem");
  EXPECT_TRUE(now().size.y == 2 && now().pairs.value() == 4);
  EXPECT_TRUE(at("held").set_text("none") && !now().held);
}

TEST_F(Properties, RefuseAWrongValueNamingThePlaceAndChangeNothing) {
  int changes = 0;
  world.on_change<Everything>([&](World&, Entity) { ++changes; });
  const std::string before = *whole.text();
  const std::string deep(100'000, '[');
  for (const auto& [path, text, words] : std::initializer_list<std::array<std::string, 3>>{
           {"items[0].count", "256",
            "Everything.items[0].count: expected a whole number from 0 to 255"},
           {"items", "[{count: 1}, {count: -1}]", "Everything.items[1].count"},
           {"low", "1,000", "not \"1,000\""},
           {"low", "12abc", "not \"12abc\""},
           {"low", "", "not \"\""},
           {"high", "18446744073709551616", "whole number"},
           {"position.x", "1e39", "fits f32"},
           {"position", "1; 2; 3", "2 values"},
           {"position", "{x: 5, z: 1}", "no field \"z\""},
           {"position", "{x: 5, X: 1}", "twice"},
           {"position", "{x: 5", "at character 6"},
           {"color", "1; 2", "3 values"},
           {"ore", "irn", "Did you mean \"iron\"?"},
           {"ore", "2", "a value of Ore"},
           {"layers", "4", "a value of Layers"},
           {"open", "yes", "true or false"},
           {"owner", "41", "41v3"},
           {"prices", "{a: 1, a: 2}", "twice"},
           {"seen[0]", "4", "as a whole"},
           {"pairs", "3", "expected a Even"},
           {"queue", deep, "64 levels"}}) {
    EXPECT_THAT(problem(at(path).set_text(text)), HasSubstr(words));
  }
  for (const Value& value :
       {Value("1"), Value(1.5), Value(true), Value(NAN), Value(), Value(0x1p63)}) {
    EXPECT_FALSE(at("low").set(value)) << to_string(value);
  }
  EXPECT_FALSE(at("position.x").set(1e39));
  EXPECT_EQ(*whole.text(), before);
  EXPECT_EQ(changes, 0);
}

TEST_F(Properties, ThatDoNotExistAreExplained) {
  for (const auto& [path, words] : std::initializer_list<std::pair<const char*, const char*>>{
           {"Everything.postion.x", "Did you mean \"position\"?"},
           {"Everything.position.qqqqqq", "It has x, y."},
           {"Everything.items[2]", "Everything.items: it has 2 elements"},
           {"Everything.items[-1]", "none at \"-1\""},
           {"Everything.items.name", "brackets"},
           {"Everything.prices[fig]", "no key \"fig\""},
           {"Everything.held.name", "empty"},
           {"Everything.mass.x", "no parts"},
           {"Everything..mass", "not a path"},
           {"Everything.items[0", "not a path"},
           {"", "not a path"},
           {"Lief", "Did you mean \"Life\"?"},
           {"Position", "0v1 has no Position"}}) {
    EXPECT_THAT(problem(property(world, schema, entity, path)), HasSubstr(words));
  }
  const Property kept = at("items[1]");
  world.edit<Everything>(entity).items.clear();
  EXPECT_THAT(problem(kept.get()), HasSubstr("0 elements"));
  world.destroy(entity);
  EXPECT_THAT(problem(kept.set_text("{}")), HasSubstr("is dead"));
}

TEST_F(Properties, ThatAreSetCountAsChangedAndRunObservers) {
  int observed = 0;
  world.on_change<Health>(
      [&](World& same, Entity own) { observed = same.get<Health>(own).points; });
  const inlay::Index<Health> index(world);
  const inlay::Snapshot snapshot = world.snapshot();
  ASSERT_TRUE(index.contains({3}) && property(world, schema, entity, "Life.points")->set(8));
  EXPECT_TRUE(observed == 8 && index.contains({8}));
  world.restore(snapshot);
  EXPECT_EQ(world.get<Health>(entity).points, 3);
  EXPECT_REFUSED(property(std::as_const(world), schema, entity, "Life.points")->set(1),
                 "const World");
}

TEST_F(Properties, ReachResourcesToo) {
  EXPECT_THAT(problem(resource_property(world, schema, "Everything")),
              HasSubstr("no Everything resource"));
  world.set_resource(sample());
  const inlay::Snapshot snapshot = world.snapshot();
  ASSERT_TRUE(resource_property(world, schema, "Everything.position.x")->set(4));
  EXPECT_EQ(world.resource<Everything>().position.x, 4);
  world.restore(snapshot);
  EXPECT_EQ(world.resource<Everything>().position.x, 0.1F);
}

TEST_F(Properties, GivenMangledTextEitherChangeNothingOrReadBackStably) {
  const std::string good = *whole.text();
  EXPECT_TRUE(support::holds_for_all(12, [&](support::Tape& tape) {
    constexpr std::string_view letters = "{}[]\",:;\\-.e9 nu";
    std::string text = good;
    while (!tape.ended()) {
      const std::size_t place = tape.below(text.size());
      text.replace(place, tape.below(3), tape.below(2), letters[tape.below(letters.size())]);
    }
    world.set(entity, sample());
    if (!whole.set_text(text)) return REQUIRE(*whole.text() == good);
    const std::string read = *whole.text();
    REQUIRE(whole.set_text(read) && *whole.text() == read);
  }));
}

}  // namespace
