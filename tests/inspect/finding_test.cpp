// The search, the map, memory and events.

#include "inspect/inspected.hpp"

namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;

struct Shot {
  int number = 0;
};
struct Death {};

std::vector<json> each_member(const json& list, const char* name) {
  std::vector<json> members;
  for (const json& item : list) members.push_back(item[name]);
  return members;
}

using Finding = Inspected;

TEST_F(Finding, ASearchMatchesNamesAndThenComponents) {
  const inlay::Entity named = world.build("frozen lake").spawn();
  start();
  EXPECT_THAT(each_member(get("entities?search=FROZ")["entities"], "id"),
              ElementsAre(to_string(named), to_string(world.find("mayor"))));
}

TEST_F(Finding, TheMapDrawsWhatIsRare) {
  for (int i = 0; i < 20'000; ++i) world.spawn(Position{static_cast<float>(i % 100), 0}, Health{});
  const inlay::Entity stray = world.spawn(Position{-1e6F, 7}, Frozen{});
  const std::vector<inlay::Entity> crowd = world.query<const Position, const Health>().entities();
  const inlay::Entity lost = world.spawn(Position{0, HUGE_VALF});
  world.set(crowd[7777], game::Tree{});
  start();
  const Reply map = get("map?field=Position&limit=500&id=" + to_string(crowd[1234]));
  const json ids = map["ids"];
  for (const inlay::Entity wanted : {hero, stray, crowd[7777], crowd[1234]})
    EXPECT_THAT(ids, Contains(to_string(wanted)));
  EXPECT_NEAR(static_cast<double>(ids.size()), 500, 50);
  EXPECT_EQ(map["points"].size(), 3 * ids.size());
  EXPECT_EQ(map["non_finite"], json({{"total", 1}, {"first", to_string(lost)}}));
  EXPECT_EQ(map["bounds"], json::array({-1e6, 0, 99, 7}));
  EXPECT_EQ(get("map?field=Position&limit=500&left=50&right=51")["ids"].size(), 400U);
}

TEST_F(Finding, MemoryListsAPoolThatIsHeldButEmpty) {
  world.reserve<game::Tree>(10'000);
  start();
  for (const json& column : get("memory")["columns"]) {
    if (column["name"] != "Tree") continue;
    EXPECT_GT(column["bytes"], 10'000 * sizeof(game::Tree));
    return;
  }
  ADD_FAILURE() << "it is not listed";
}

TEST_F(Finding, PagesAndFiltersDifferences) {
  start();
  step(5);
  const std::string diff = "diff?from=" + std::to_string(tick() - 5);
  const json all = get(diff + "&limit=10000")["differences"];
  EXPECT_EQ(get(diff + "&offset=3&limit=2")["differences"], json::array({all[3], all[4]}));
  EXPECT_THAT(each_member(get(diff + "&type=chronicle")["differences"], "path"),
              ElementsAre("Chronicle.digest"));
  EXPECT_TRUE(get(diff + "&id=" + id)["differences"].empty());
}

class Flooded : public Inspected {
 protected:
  /// Each tick has 100 shots, and in one of them the last is deadly.
  Flooded() {
    schema.add<Shot, Death>();
    rules = inlay::Schedule();
    rules.add("shoot", [this](inlay::World& own) {
      inlay::EventId last;
      for (int i = 0; i < 100; ++i) last = own.send(Shot{i});
      if (tick() == deadly_tick) own.send(Death{}, last);
    });
    start({}, schema);
    post("pause", {{"paused", true}});
  }

  std::uint64_t deadly_tick = tick() + 1;
};

TEST_F(Flooded, ARareEventAndItsCauseOutlastAFlood) {
  step(40);
  const Reply reply = get("events?without=Shot");
  ASSERT_EQ(reply["total"], 1);
  const json death = reply["events"][0];
  EXPECT_EQ(death["tick"], deadly_tick);
  EXPECT_THAT(each_member(death["causes"], "value"), ElementsAre("{number: 99}"));
  EXPECT_EQ(get("events?event=" + death["cause"].get<std::string>())["events"],
            json::array({death}));
  EXPECT_THAT(each_member(reply["types"], "kept"), ElementsAre(1, 1000));

  const json newest = get("events?search=number:%203}&limit=4")["events"];
  EXPECT_EQ(newest[3]["tick"], tick() - 1);
  EXPECT_EQ(get("events?search=number:%203}&limit=2&offset=2")["events"],
            json::array({newest[0], newest[1]}));
}

TEST_F(Flooded, EventsAreOfTheTickThatIsAskedFor) {
  step(3);
  const auto deaths_before = [&](std::uint64_t end) {
    return get("events?search=Death&tick=" + std::to_string(end))["total"];
  };
  EXPECT_EQ(deaths_before(deadly_tick), 0);
  EXPECT_EQ(deaths_before(deadly_tick + 1), 1);
  EXPECT_EQ(get("events")["types"][1], json({{"name", "Shot"}, {"kept", 97}, {"left_out", 203}}));

  post("restore", {{"tick", deadly_tick}});
  deadly_tick = 0;
  step(3);
  EXPECT_EQ(deaths_before(tick()), 0);
  EXPECT_EQ(get("events")["total"], 4 * 32);
}

}  // namespace
