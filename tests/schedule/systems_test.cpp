#include <inlay/schedule.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <limits>

#include "core/components.hpp"
#include "schedule/schedule_log.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Commands;
using inlay::Entity;
using inlay::Query;
using inlay::Res;
using inlay::Schedule;
using inlay::Time;
using inlay::With;
using inlay::Without;
using inlay::World;

void move(Query<Position, const Velocity> query, Res<const Time> time) {
  query.each([dt = time->dt](Position& place, const Velocity& speed) { place.x += speed.x * dt; });
}

class Systems : public ScheduleLog {};

TEST_F(Systems, MayBeFunctionsLambdasOrObjectsThatTakeHandlesEitherWay) {
  struct Doubler {
    void operator()(const Query<Health>& query, Res<Score>& score) const {
      query.each([&](Health& health) { score->points += health.points *= *factor; });
    }
    std::unique_ptr<int> factor = std::make_unique<int>(2);
  };
  const Entity entity = world.spawn(Position{}, Velocity{4, 0}, Health{1});
  world.set_resource(Score{0});
  schedule.add("move", move);
  schedule.add("double", Doubler{});
  schedule.add("look", [&](const World& seen) { log += std::to_string(seen.size()); });
  schedule.add("spawn", [](World& same) { return same.spawn(); });
  EXPECT_EQ(run(2), "12");
  EXPECT_EQ(world.get<Position>(entity).x, 4);
  EXPECT_EQ(world.resource<Score>().points, 6);
  EXPECT_EQ(world.resource<Time>().tick, 2U);
  EXPECT_EQ(world.resource<Time>().elapsed, 1);
}

TEST_F(Systems, RunInTheOrderAddedAndTheOneThatAsksIsTheOneThatMoves) {
  note("a").after("c");
  note("b");
  note("c");
  note("d");
  note("e").before("b");
  EXPECT_EQ(run(), "ebcad");
  schedule.system("a").unorder().before("e");
  EXPECT_EQ(run(), "aebcd");
}

TEST_F(Systems, CanBePausedRemovedAndReplaced) {
  const inlay::System first = note("a");
  note("b").before("a");
  first.pause();
  EXPECT_EQ(run(), "b");
  first.resume();
  EXPECT_EQ(run(), "ba");
  EXPECT_TRUE(schedule.remove("a"));
  EXPECT_FALSE(schedule.remove("a") || schedule.has("a"));
  EXPECT_REFUSED(first.pause(), "removed");
  EXPECT_EQ(run(), "b");
  note("a");
  EXPECT_EQ(run(), "ba");
}

TEST_F(Systems, ThatWouldMakeACycleAreRefusedShowingIt) {
  note("a").before("b");
  note("b");
  note("c").after("b");
  EXPECT_REFUSED(schedule.system("c").before("a"), "c -> a -> b -> c");
  EXPECT_REFUSED(schedule.system("b").after("b"), "b -> b");
  EXPECT_EQ(run(), "abc");
}

TEST_F(Systems, FormLongChainsFromEitherEndAndLoseTheirOrdersWhenRemoved) {
  std::vector<int> turns;
  for (int i = 0; i < 300; ++i) {
    const inlay::System system = schedule.add(std::to_string(i), [&, i] { turns.push_back(i); });
    if (i > 0) system.before(std::to_string(i - 1));
  }
  EXPECT_REFUSED(schedule.system("299").after("0"), "0 -> 299 -> 298", "2 -> 1 -> 0.");
  schedule.run(world, 1);
  EXPECT_TRUE(turns.size() == 300 && std::ranges::is_sorted(turns, std::greater()));

  schedule.remove("150");
  schedule.system("299").after("0");
  turns.clear();
  schedule.run(world, 1);
  EXPECT_EQ(turns.front(), 149);
  EXPECT_EQ(turns.back(), 151);
}

TEST_F(Systems, AreRefusedForANameThatIsUnknownTakenOrEmpty) {
  note("move");
  EXPECT_REFUSED(note("move"), "already", "\"move\"");
  EXPECT_REFUSED(note(""), "needs a name");
  EXPECT_REFUSED(schedule.system("Mvoe"), "Did you mean \"move\"?");
  EXPECT_REFUSED(schedule.system("move").in_stage("late"), "no stage \"late\"");
  note("aim").before("mov");
  EXPECT_REFUSED(run(), "\"aim\"", "no system \"mov\"", "Did you mean \"move\"?");
  EXPECT_EQ(log, "");
  EXPECT_FALSE(world.has_resource<Time>());
  EXPECT_REFUSED(Schedule({.name = "a/b"}), "slash");
  EXPECT_REFUSED(Schedule({.threads = 5000}), "1024");
  EXPECT_REFUSED(schedule.run(world, -1), "dt");
}

TEST_F(Systems, SeeCommandsOnlyInTheNextStage) {
  const auto count = [&](Query<const Health> query) { log += std::to_string(query.count()); };
  schedule.add("spawn", [](Commands& commands) { commands.spawn(Health{}); });
  schedule.add("alone", [](World&) {});
  schedule.add_stage("late");
  schedule.add("late count", count);
  schedule.add("early count", count).in_stage("update");
  EXPECT_EQ(run(2), "0112");
  EXPECT_REFUSED(schedule.add_stage("late"), "already");
  schedule.system("late count").before("spawn");
  EXPECT_REFUSED(run(), "\"late\"", "\"update\"", "in_stage");
}

TEST_F(Systems, HaveTheirCommandsAppliedInTheOrderThatTheyRun) {
  const Entity doomed = world.spawn(Health{1});
  const Entity other = world.spawn(Health{1});
  schedule.add("set", [=](Commands& commands) {
    commands.set(doomed, Score{1});
    commands.set(other, Health{2});
  });
  const auto kill = [=](Commands& commands) {
    commands.destroy(doomed);
    commands.remove<Health>(other);
  };
  schedule.add("kill", kill).before("set");
  run();
  EXPECT_EQ(world.query<Score>().count(), 0U);
  EXPECT_EQ(world.get<Health>(other).points, 2);
}

TEST_F(Systems, RunOnlyIfTheirConditionsHoldAtTheirTurn) {
  world.set_resource(Score{0});
  schedule.add("count", [](Res<Score> score) { ++score->points; });
  note("a")
      .run_if([](Res<const Score> score) { return score->points % 2 == 1; })
      .run_if([](Query<With<Player>> players) { return !players.empty(); });
  EXPECT_EQ(run(4), "");
  world.spawn(Player{});
  EXPECT_EQ(run(3), "aa");
}

TEST_F(Systems, RunEveryNTicksOfTheWorldEvenAcrossARestore) {
  note(".");
  note("x").every(3);
  EXPECT_EQ(run(5), ".x...x.");
  const inlay::Snapshot snapshot = world.snapshot();
  EXPECT_EQ(run(3), "..x.");
  world.restore(snapshot);
  EXPECT_EQ(run(3), "..x.");
  EXPECT_REFUSED(schedule.system("x").every(0), "pause");
}

TEST_F(Systems, RunEveryNTicksWhenAnotherScheduleTakesTheEvenOnes) {
  Schedule other({.name = "other"});
  note("x").every(4);
  for (int i = 0; i < 8; ++i) {
    other.run(world, 1);
    schedule.run(world, 1);
  }
  EXPECT_EQ(log, "xxxx");
}

TEST_F(Systems, KeepTheirTimeStepAfterOneRunsAnotherSchedule) {
  Schedule inner({.name = "inner"});
  std::vector<float> steps;
  const auto read_step = [&](Res<const inlay::Time> time) { steps.push_back(time->dt); };
  inner.add("read", read_step);
  schedule.add("substep", [&](World& own) { inner.run(own, 0.25F); });
  schedule.add("read", read_step);
  schedule.run(world, 1);
  EXPECT_EQ(steps, (std::vector{0.25F, 1.0F}));
}

TEST_F(Systems, ThatLackAResourceAreNamedUnlessItIsOptional) {
  schedule.add("maybe", [&](std::optional<Res<Score>> score) { log += score ? 'y' : 'n'; });
  schedule.add("needy", [](Res<const Score>) {});
  EXPECT_REFUSED(run(), "\"needy\"", "Score", "set_resource");
  world.set_resource(Score{});
  EXPECT_EQ(run(), "ny");
}

TEST_F(Systems, MayNotChangeWhatTheyDidNotDeclare) {
  const Entity entity = world.spawn(Health{1});
  schedule.add("sly", [&] {
    EXPECT_REFUSED(world.spawn(Health{}), "Commands&");
    EXPECT_REFUSED(world.destroy(entity), "Commands&");
    EXPECT_REFUSED(world.set(entity, Health{2}), "set<Health>");
    EXPECT_REFUSED(world.each([](Health&) {}), "each<Health>");
    EXPECT_REFUSED(world.send(Score{}), "EventWriter");
    EXPECT_REFUSED(schedule.remove("sly"), "is running");
    EXPECT_REFUSED(schedule.run(world, 1), "is running");
  });
  schedule.add("alone", [&](World& same) {
    EXPECT_REFUSED(same.snapshot(), "a system");
    EXPECT_REFUSED(same.clear(), "a system");
    log += std::to_string(same.get<Health>(entity).points);
  });
  EXPECT_EQ(run(), "1");
}

TEST_F(Systems, ThatThrowKeepFinishedChangesAndDropPendingCommands) {
  const Entity entity = world.spawn(Health{0});
  schedule.add("work", [](Query<Health> query, Commands& commands) {
    query.each([](Health& health) { ++health.points; });
    commands.spawn(Score{});
  });
  schedule.add("fail", [] { throw Explosion(); });
  note("z");
  EXPECT_THROW(run(), Explosion);
  EXPECT_EQ(world.resource<Time>().tick, 0U);
  schedule.remove("fail");
  EXPECT_EQ(run(), "z");
  EXPECT_EQ(world.get<Health>(entity).points, 2);
  EXPECT_EQ(world.query<Score>().count(), 1U);
}

TEST_F(Systems, MayRestartTheGameThroughACommand) {
  world.spawn(Health{1});
  const inlay::Snapshot start = world.snapshot();
  schedule.add("restart", [&](Commands& commands) {
    commands.run([&](World& same) { same.restore(start); });
    commands.spawn(Health{});
  });
  schedule.add_stage("late");
  schedule.add("count", [&](Query<inlay::Added<Health>> added, inlay::EventReader<Score>) {
    log += std::to_string(added.count());
  });
  EXPECT_EQ(run(2), "11");
}

TEST_F(Systems, FollowAMovedScheduleAndRunAnyWorld) {
  const inlay::System spawner = schedule.add("spawn", [](Commands& commands) { commands.spawn(); });
  Schedule moved = std::move(schedule);
  World other;
  for (World* each : {&world, &other, &other}) moved.run(*each, 1);
  spawner.pause();
  moved.run(world, 1);
  EXPECT_EQ(world.size(), 1U);
  EXPECT_EQ(other.size(), 2U);
  EXPECT_REFUSED(run(), "moved from");
}

TEST_F(Systems, DrawAConstWorldWithoutAdvancingItsTick) {
  world.spawn(Position{});
  schedule.add("draw", [&](Query<const Position> query, Res<const Time> time, const World&) {
    log += std::to_string(query.count()) + (time->dt == 0.25F ? "q" : "");
  });
  schedule.run(std::as_const(world));
  schedule.run(std::as_const(world), 0.25F);
  EXPECT_EQ(log, "11q");
  EXPECT_FALSE(world.has_resource<Time>());

  const auto expect_refused = [&](auto system, const char* words) {
    schedule.add("bad", system);
    EXPECT_REFUSED(schedule.run(std::as_const(world)), "\"bad\"", words);
    schedule.remove("bad");
  };
  expect_refused(move, "writes Position");
  expect_refused([](Res<Score>) {}, "writes Score");
  expect_refused([](World&) {}, "World&");
  expect_refused([](Commands&) {}, "Commands&");
  expect_refused([](inlay::EventReader<Score>) {}, "EventTap");
  expect_refused([](inlay::EventWriter<Score>) {}, "sends Score");
  expect_refused([](Query<inlay::Changed<Position>>) {}, "Tracker");
  EXPECT_EQ(log, "11q");
}

TEST_F(Systems, AreTimedAndTraced) {
  note("say \"hi\"\xff");
  note("rare").every(5);
  schedule.start_trace();
  run(3);
  const std::vector<inlay::SystemTime> times = schedule.times();
  ASSERT_EQ(times.size(), 2U);
  EXPECT_EQ(times[0].runs, 3U);
  EXPECT_EQ(times[1].runs, 1U);
  EXPECT_EQ(times[1].stage, "update");
  EXPECT_GT(times[0].total, times[0].last);

  const inlay::Result<void> failed = schedule.save_trace("no/such/folder.json");
  EXPECT_TRUE(std::string(failed.error().what()).starts_with("no/such/folder.json: cannot write"));
  const std::string path = testing::TempDir() + "inlay_trace_" + std::to_string(getpid());
  ASSERT_TRUE(schedule.save_trace(path));
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::filesystem::remove(path);
  EXPECT_EQ(std::ranges::count(text, '{'), 5);
  EXPECT_NE(text.find("{\"name\":\"say \\\"hi\\\"\xef\xbf\xbd\",\"cat\":\"update\",\"ph\":\"X\""),
            std::string::npos);
}

TEST_F(Systems, AreDrawnWithAnEdgeOnlyWhereTheyCannotOverlap) {
  schedule.add("players", [](Query<Position, With<Player>>) {});
  schedule.add("others", [](Query<Position, Without<Player>>) {});
  schedule.add("counts \"all\"", [](Query<With<Position>>, Res<Position>) {});
  EXPECT_EQ(schedule.graph().find("->"), std::string::npos);
  schedule.add("reader", [](Query<const Position, With<Player>>) {});
  const std::string graph = schedule.graph();
  EXPECT_NE(graph.find("s1 -> s4 [label=\"Position: written, then read\"]"), std::string::npos);
  EXPECT_EQ(graph.find("->"), graph.rfind("->"));
  EXPECT_NE(graph.find(R"("counts \"all\"")"), std::string::npos);
}

TEST(FixedStep, GivesWholeTicksAndTheFractionLeftAndCapsCatchingUp) {
  inlay::FixedStep step(0.25F, 3);
  EXPECT_EQ(step.advance(0.125), 0);
  EXPECT_EQ(step.fraction(), 0.5F);
  EXPECT_EQ(step.advance(0.4375), 2);
  EXPECT_EQ(step.fraction(), 0.25F);
  World world;
  Schedule schedule;
  EXPECT_EQ(step.run(schedule, world, 1e300), 3);
  EXPECT_EQ(world.resource<Time>().elapsed, 0.75);
  EXPECT_EQ(step.advance(0), 0);
  EXPECT_REFUSED(step.advance(std::numeric_limits<double>::quiet_NaN()), "steady clock");
  EXPECT_REFUSED(inlay::FixedStep(0), "positive");

  inlay::FixedStep sixty(1.0F / 60);
  for (int frame = 0; frame < 1000; ++frame) ASSERT_EQ(sixty.advance(1.0 / 60), 1);
}

}  // namespace
