#include <gmock/gmock.h>
#include <httplib.h>
#include <inlay/inspect.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <csignal>
#include <future>

#include "io/town.hpp"
#include "support/expect_error.hpp"

namespace {

using nlohmann::json;
using testing::HasSubstr;
using namespace std::chrono_literals;

struct Reply {
  int status = 0;
  std::string text;

  json operator[](const char* key) const { return json::parse(text).at(key); }
};

std::uint16_t port_in(const std::string& address) {
  return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

/// A game, and a client that it goes on running for.
class Inspected : public testing::Test {
 protected:
  void start(inlay::InspectorOptions options = {}) {
    options.schedule = &rules;
    options.print_url = false;
    inspector = *inlay::Inspector::start(world, town::schema(), options);
  }

  void frame() {
    if (!inspector->update() || !is_running) return;
    if (recorder) recorder->record().value();
    rules.run(world, 0.5F);
  }

  Reply send(httplib::Request request, bool with_token = true) {
    const std::string& address = inspector->url();
    if (with_token)
      request.set_header("Authorization", "Bearer " + address.substr(address.find('=') + 1));
    auto answer = std::async(std::launch::async, [&] {
      httplib::Client client("127.0.0.1", port_in(address));
      client.set_read_timeout(60);
      const httplib::Result result = client.send(request);
      return result ? Reply{result->status, result->body} : Reply{};
    });
    while (answer.wait_for(2ms) != std::future_status::ready) frame();
    return answer.get();
  }

  static httplib::Request request(const char* method, const std::string& path,
                                  const std::string& body = {},
                                  const httplib::Headers& headers = {}) {
    httplib::Request made;
    made.method = method;
    made.path = path;
    made.body = body;
    made.headers = headers;
    return made;
  }

  Reply get(const std::string& call) { return send(request("GET", "/api/" + call)); }
  Reply post(const std::string& call, const json& body = json::object()) {
    return send(request("POST", "/api/" + call, body.dump()));
  }
  std::uint64_t tick() const { return world.resource<inlay::Time>().tick; }

  inlay::World world = town::make_world(20);
  inlay::Schedule rules = town::make_rules();
  const inlay::Entity hero = world.build("<b>hero</b>").with(Position{1, 2}).spawn();
  const std::string id = to_string(hero);
  /// Whether ticks run while a request is answered.
  bool is_running = false;
  std::optional<inlay::Recorder> recorder;
  std::optional<inlay::Inspector> inspector;
};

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

TEST_F(Inspected, AnswersOnlyItsOwnPage) {
  start();
  EXPECT_THAT(inspector->url(),
              testing::MatchesRegex("http://127\\.0\\.0\\.1:[0-9]+/\\?token=[0-9a-f]{32}"));
  EXPECT_EQ(send(request("GET", "/"), false).status, 200);
  EXPECT_EQ(send(request("GET", "/api/entities"), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities?token=0"), false).status, 401);
  EXPECT_EQ(send(request("POST", "/api/destroy", json{{"id", id}}.dump()), false).status, 401);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Host", "game.example"}})).status, 403);
  EXPECT_EQ(send(request("GET", "/api/entities", "", {{"Origin", "http://game.example"}})).status,
            403);
  EXPECT_EQ(get("destroy?id=" + id).status, 404);
  EXPECT_TRUE(world.alive(hero));
}

TEST_F(Inspected, LimitsRequests) {
  start();
  EXPECT_EQ(send(request("POST", "/api/sql", std::string((1 << 20) + 1, ' '))).status, 413);
  EXPECT_EQ(send(request("POST", "/api/sql", "", {{"Transfer-Encoding", "chunked"}})).status, 411);
  httplib::Headers many;
  for (int i = 0; i < 20; ++i) many.emplace("X-Filler", std::string(1000, 'x'));
  EXPECT_NE(send(request("GET", "/api/status", "", many)).status, 200);
  EXPECT_EQ(send(request("POST", "/api/sql", std::string(5000, '['))).status, 400);
  EXPECT_EQ(
      send(request("GET", "/", "", {{"rAnge", "bytes=" + std::string(8000, '9') + '-'}})).status,
      200);
  EXPECT_EQ(get("status").status, 200);
}

TEST_F(Inspected, LeavesSigpipeAsTheGameSetIt) {
  const auto before = std::signal(SIGPIPE, SIG_DFL);
  start();
  EXPECT_EQ(std::signal(SIGPIPE, before), SIG_DFL);
}

TEST_F(Inspected, NamesAPortThatIsInUse) {
  start();
  inlay::World other;
  const std::uint16_t port = port_in(inspector->url());
  EXPECT_FAILS(inlay::Inspector::start(other, town::schema(), {.port = port}), std::to_string(port),
               "in use");
  EXPECT_REFUSED(inlay::Inspector::start(world, town::schema()), "already has an inspector");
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
  recorder->finish().value();

  inlay::World again;
  inlay::Schedule fresh = town::make_rules();
  inlay::Playback replay = *inlay::Playback::start(
      again, town::schema(), *inlay::Recording::open(folder / "game.replay"),
      [&](inlay::World& running) { fresh.run(running, 0.5F); });
  while (!replay.ended()) replay.step().value();
  EXPECT_EQ(town::text_of(again), town::text_of(world));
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
