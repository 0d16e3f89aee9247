#include <cmath>

#include "inspect/inspected.hpp"
#include "support/expect_error.hpp"

namespace {

using nlohmann::json;
using testing::HasSubstr;

TEST_F(Inspected, PagesAndSearchesEntities) {
  start();
  const json all = get("entities?limit=1000")["entities"];
  ASSERT_EQ(all.size(), world.size());
  const Reply page = get("entities?offset=3&limit=2");
  EXPECT_EQ(page["total"], world.size());
  EXPECT_EQ(page["entities"], json::array({all[3], all[4]}));
  EXPECT_EQ(get("entities?search=HERO")["entities"][0]["id"], id);
  EXPECT_EQ(get("entities?with=Position&without=Citizen&search=hero")["total"], 1);
  EXPECT_EQ(get("entities?with=Citizen&search=hero")["total"], 0);
  EXPECT_THAT(get("entities?with=Positon").text, HasSubstr("Did you mean"));
  EXPECT_EQ(get("entities?limit=-1").status, 400);
  EXPECT_EQ(get("entity?id=" + id)["components"][0]["value"], json({{"x", 1}, {"y", 2}}));
  for (const char* call :
       {"types", "resources", "systems", "events", "memory", "blueprints", "map?field=Position"}) {
    const Reply reply = get(call);
    EXPECT_TRUE(reply.status == 200 && json::accept(reply.text)) << call << ": " << reply.text;
  }
  EXPECT_EQ(get("nothing").status, 404);
}

TEST_F(Inspected, SendsWhatJsonCannotHoldAsText) {
  world.set_name(hero, "a\xff\xe2\x82\"\n");
  world.set(hero, Position{HUGE_VALF, 0.1F});
  const inlay::Entity other = world.spawn(Position{12345.7F, 0.1F});
  start();
  const Reply entity = get("entity?id=" + id);
  EXPECT_EQ(entity["name"], "a\uFFFD\uFFFD\uFFFD\"\n");
  EXPECT_THAT(entity.text, HasSubstr(R"("value":{"x":"inf","y":0.1})"));
  EXPECT_THAT(get("map?field=Position").text, HasSubstr("12345.7,0.1,"));
  EXPECT_EQ(get("pick?field=Position&x=12345&y=0")["id"], to_string(other));
  const char* const sql = "SELECT 9007199254740992, -9223372036854775807, 1e999, 0.1, NULL, x'ff'";
  EXPECT_EQ(
      post("sql", {{"sql", sql}})["rows"],
      json::parse(R"([[9007199254740992, "-9223372036854775807", "inf", 0.1, null, "\uFFFD"]])"));
  EXPECT_EQ(post("sql", {{"sql", "SELECT 'a', 'b'"}})["rows"], json::parse(R"([["a", "b"]])"));
}

TEST_F(Inspected, TakesABodysMembersAsTheyAreSpelt) {
  start();
  const auto rename = [&](const std::string& body) {
    return send(request("POST", "/api/rename?id=" + id, body));
  };
  for (const std::string name : {"1.50", "1e3", "-7", "18446744073709551615", "true", "null"}) {
    EXPECT_EQ(rename(R"(/* c */ {"name": )" + name + '}').text, "{}");
    EXPECT_EQ(world.name(hero), name);
  }
  for (const char* body : {"1", "[]", "{", R"({"name": {}})", R"({"name": []})", R"({"name": 1} 2)",
                           "{\"name\": \"\xff\"}"}) {
    const Reply reply = rename(body);
    EXPECT_EQ(reply.status, 400) << body;
    EXPECT_THAT(reply["error"].dump(), HasSubstr("the body"));
  }
  EXPECT_EQ(rename(std::string(R"({"name": 1})") + '\0').status, 400);
}

TEST_F(Inspected, ForgetsOldStatesToKeepItsBudget) {
  start({.history_every = 1, .history_bytes = 1});
  is_running = true;
  post("pause", {{"paused", true}});
  for (int i = 0; i < 4; ++i) post("step");
  const json ticks = get("status")["ticks"];
  EXPECT_EQ(ticks, json::array({tick() - 1, tick()}));
}

TEST_F(Inspected, EditsTheWorld) {
  inlay::Blueprints blueprints(town::schema());
  blueprints.add(inlay::Blueprint("post").with(Position{7, 7})).value();
  start({.blueprints = &blueprints});
  EXPECT_EQ(post("set", {{"id", id}, {"path", "Position.x"}, {"text", "2,5"}}).status, 200);
  EXPECT_EQ(post("set", {{"id", id}, {"path", "Position.x"}, {"text", "far"}}).status, 400);
  EXPECT_EQ(world.get<Position>(hero).x, 2.5F);
  EXPECT_EQ(get("entity?id=" + id)["components"][0]["value"]["x"], 2.5);
  post("set", {{"path", "Gate"}, {"json", R"({"arrivals": 4})"}});
  EXPECT_EQ(world.resource<town::Gate>().arrivals, 4);
  post("add", {{"id", id}, {"component", "Citizen"}});
  post("remove", {{"id", id}, {"component", "Position"}});
  EXPECT_TRUE(world.has<town::Citizen>(hero) && !world.has<Position>(hero));

  const std::size_t before = world.size();
  post("clone", {{"id", id}});
  const json made = post("spawn", {{"blueprint", "post"}})["id"];
  EXPECT_EQ(get("pick?field=Position&x=7.1&y=7")["id"], made);
  post("destroy", {{"id", id}});
  EXPECT_EQ(world.size(), before + 1);
  EXPECT_EQ(get("entity?id=" + id).status, 400);

  inlay::World saved;
  inlay::load_bytes(saved, town::schema(), get("save").text).value();
  EXPECT_EQ(town::text_of(saved), town::text_of(world));
}

TEST_F(Inspected, ChangesNothingWhenReadOnly) {
  start({.read_only = true});
  const std::string before = town::text_of(world);
  for (const char* call : {"destroy", "spawn", "pause", "step", "restore", "system"}) {
    EXPECT_EQ(post(call, {{"id", id}, {"paused", true}}).status, 403) << call;
  }
  EXPECT_EQ(post("sql", {{"sql", "DELETE FROM Position"}}).status, 400);
  EXPECT_EQ(post("sql", {{"sql", "SELECT count(*) FROM entities"}})["rows"][0][0], world.size());
  EXPECT_EQ(town::text_of(world), before);
}

TEST_F(Inspected, SqlWritesButReachesNoFile) {
  start();
  const Folder folder;
  EXPECT_EQ(post("sql", {{"sql", "UPDATE Position SET y = 9 WHERE entity = " +
                                     std::to_string(hero.bits())}})["changed"],
            1);
  EXPECT_EQ(world.get<Position>(hero).y, 9);
  const std::string file = "'" + (folder / "made.db").string() + "'";
  for (const std::string& sql : {"ATTACH " + file + " AS other", "VACUUM INTO " + file,
                                 "SELECT load_extension(" + file + ")"}) {
    EXPECT_EQ(post("sql", {{"sql", sql}}).status, 400) << sql;
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "made.db"));
}

TEST_F(Inspected, AnEndlessQueryStopsAndTheGameGoesOnMeanwhile) {
  start();
  is_running = true;
  world.set_resource(town::Gate{0});
  const std::uint64_t before = tick();
  const Reply reply = post(
      "sql",
      {{"sql",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n"}});
  EXPECT_EQ(reply.status, 400);
  EXPECT_THAT(reply.text, HasSubstr("second"));
  EXPECT_GT(tick(), before + 5);
}

TEST_F(Inspected, PausesStepsAndGoesBack) {
  start({.history_every = 1});
  is_running = true;
  post("pause", {{"paused", true}});
  const std::uint64_t paused_at = tick();
  const std::string then = town::text_of(world);
  post("step");
  post("step");
  EXPECT_EQ(tick(), paused_at + 2);
  EXPECT_EQ(get("status")["tick"], tick());
  EXPECT_EQ(get("status?tick=" + std::to_string(paused_at))["tick"], paused_at);
  EXPECT_THAT(get("diff?limit=10000&from=" + std::to_string(paused_at)).text,
              HasSubstr("inlay::Time.tick"));
  EXPECT_THAT(get("events").text, HasSubstr("Rumour"));
  EXPECT_EQ(post("restore", {{"tick", 1}}).status, 400);
  post("restore", {{"tick", paused_at}});
  EXPECT_EQ(town::text_of(world), then);
}

TEST_F(Inspected, AReplayOfAnEditedGameMatches) {
  const Folder folder;
  recorder = *inlay::Recorder::start(world, town::schema(), folder / "game.replay");
  start();
  is_running = true;
  post("set", {{"path", "Gate.arrivals"}, {"text", "2"}});
  post("system", {{"name", "gossip"}, {"on", false}});
  EXPECT_TRUE(rules.system("gossip").paused());
  post("sql", {{"sql", "UPDATE Citizen SET coins = 1"}});
  post("system", {{"name", "gossip"}, {"on", true}});
  for (int i = 0; i < 5; ++i) frame();
  EXPECT_EQ(replayed_text(folder / "game.replay", town::make_rules()), town::text_of(world));
}

TEST_F(Inspected, ShowsARecordingWithoutItsGame) {
  const inlay::Recording recording =
      *inlay::Recording::open(TESTS_FOLDER "history/files/town-1.replay");
  inspector = *inlay::Inspector::start(recording, {.print_url = false});
  EXPECT_EQ(get("status")["ticks"], json(recording.keyframes()));
  EXPECT_FALSE(get("diff?from=" + std::to_string(recording.first_tick()))["differences"].empty());
  EXPECT_EQ(post("spawn").status, 403);
}

}  // namespace
