// Kept states, charts over them, and ticks that fail.

#include "inspect/inspected.hpp"
#include "support/expect_error.hpp"

namespace {

using nlohmann::json;
using testing::HasSubstr;

class OverTime : public Inspected {
 protected:
  static void add_fragile_system(inlay::Schedule& schedule) {
    schedule.add("fragile", [](inlay::World& own) {
      own.spawn(Frozen{});
      if (own.resource<town::Gate>().arrivals == 3) throw std::runtime_error("the gate is stuck");
    });
  }
};

TEST_F(OverTime, ChartsAFieldOrAQuery) {
  start();
  step(0);
  const std::uint64_t first = tick();
  const std::size_t entities = world.size();
  step();
  post("set", {{"id", id}, {"path", "Position.x"}, {"text", "8"}});
  step();
  post("destroy", {{"id", id}});
  const json points = post("series", {{"id", id}, {"path", "Position.x"}})["points"];
  ASSERT_GE(points.size(), 3U);
  EXPECT_THAT(points[0]["problem"].dump(), HasSubstr("dead"));
  EXPECT_EQ(points[1], json({{"tick", first + 1}, {"value", 8}}));
  EXPECT_EQ(points[2], json({{"tick", first}, {"value", 1}}));
  EXPECT_EQ(post("series", {{"sql", "SELECT count(*) FROM entities"}, {"ticks", first}})["points"],
            json::array({{{"tick", first}, {"value", entities}}}));
  EXPECT_EQ(post("series", {{"path", "inlay::Time.tick"}})["points"][0]["value"], tick());
  EXPECT_THAT(post("series", {{"sql", "SELECT id FROM entities"}}).text, HasSubstr("one row"));
  EXPECT_EQ(post("series", {{"sql", "DELETE FROM Position"}}).status, 400);
}

TEST_F(OverTime, SqlSaysItsTickAndIsExact) {
  start();
  step(1);
  const Reply past = post("sql", {{"sql", "SELECT 9007199254740993"}, {"tick", tick() - 1}});
  EXPECT_EQ(past["tick"], tick() - 1);
  EXPECT_EQ(past["rows"][0][0], "9007199254740993");
  EXPECT_THAT(post("sql", {{"sql", "DELETE FROM Position"}, {"tick", tick() - 1}}).text,
              HasSubstr("needs the present"));
  EXPECT_TRUE(world.has<Position>(hero));
}

TEST_F(OverTime, GoingBackCanBeUndone) {
  start();
  step(3);
  const std::uint64_t later = tick();
  const std::string then = town::text_of(world);
  post("restore", {{"tick", later - 3}});
  step(1);
  post("undo");
  EXPECT_EQ(town::text_of(world), then);
  // That tick was run again, so its state does not lead to this one.
  EXPECT_EQ(get("status?tick=" + std::to_string(later - 2)).status, 400);
}

TEST_F(OverTime, ForgetsTheStatesThatTheGameHasUndone) {
  start();
  step(0);
  const inlay::Snapshot earlier = world.snapshot();
  const std::uint64_t first = tick();
  step(2);
  world.restore(earlier);
  for (int i = 0; i < 3; ++i) rules.run(world, 0.5F);
  frame();
  const json ticks = get("status")["ticks"];
  EXPECT_EQ(ticks[ticks.size() - 2], first);
  EXPECT_EQ(ticks.back(), first + 3);
}

TEST_F(OverTime, AFailedTickPausesTheGameAndCanBeUndone) {
  const Folder folder;
  add_fragile_system(rules);
  recorder = *inlay::Recorder::start(world, town::schema(), folder / "game.replay");
  start();
  step(1);
  const std::string healthy = town::text_of(world);
  post("set", {{"path", "Gate.arrivals"}, {"text", "3"}});
  const std::string edited = town::text_of(world);
  for (int attempt = 0; attempt < 2; ++attempt) {
    post("pause", {{"paused", false}});
    const Reply status = get("status");
    EXPECT_EQ(status["paused"], true);
    EXPECT_EQ(status["failure"], R"(system "fragile": the gate is stuck)");
    EXPECT_EQ(status["undo"].size(), 2U);
  }
  post("rename", {{"id", id}, {"name", "other"}});
  post("undo");
  EXPECT_NE(town::text_of(world), edited);
  EXPECT_NE(get("status")["failure"], nullptr);
  post("undo");
  EXPECT_EQ(town::text_of(world), edited);
  post("undo");
  EXPECT_EQ(town::text_of(world), healthy);
  EXPECT_EQ(get("status")["failure"], nullptr);

  step(3);
  inlay::Schedule fresh = town::make_rules();
  add_fragile_system(fresh);
  EXPECT_EQ(replayed_text(folder / "game.replay", std::move(fresh)), town::text_of(world));
}

TEST_F(OverTime, AReadOnlyInspectorLetsAnErrorThrough) {
  start({.read_only = true});
  EXPECT_TRUE(inspector->pause_on_error([] {}));
  EXPECT_REFUSED(inspector->pause_on_error([&] { return world.get<Health>(hero); }), "Health");
  EXPECT_TRUE(inspector->update());
}

TEST_F(OverTime, SaysWhenASwitchedSystemBurdensARecording) {
  const Folder folder;
  start();
  step(0);
  EXPECT_EQ(get("status")["recording"], false);
  recorder = *inlay::Recorder::start(world, town::schema(), folder / "game.replay");
  post("system", {{"name", "gossip"}, {"on", false}});
  step();
  EXPECT_EQ(get("status")["recording"], true);
  EXPECT_EQ(get("status")["switched"], json::array({"gossip"}));
  recorder.reset();
  step();
  EXPECT_EQ(get("status")["recording"], false);
}

}  // namespace
