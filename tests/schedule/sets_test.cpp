#include <gmock/gmock.h>
#include <inlay/schedule.hpp>

#include "core/components.hpp"
#include "schedule/schedule_log.hpp"
#include "support/expect_error.hpp"

namespace sets {
namespace {

using inlay::Res;
using testing::HasSubstr;

class Sets : public ScheduleLog {};

TEST_F(Sets, GiveTheirOrderToEverySystemInThem) {
  note("z").after("physics");
  note("a").in_set("physics");
  note("i").in_set("input");
  schedule.set("physics").after("input");
  schedule.set("input");
  note("b").in_set("physics");
  note("j").in_set("input");
  EXPECT_EQ(run(), "ijabz");
  EXPECT_THAT(schedule.graph(), HasSubstr("ordered by set physics"));
  schedule.set("physics").unorder().before("input");
  EXPECT_EQ(run(), "abzij");
  schedule.remove("a");
  note("a").after("input");
  EXPECT_EQ(run(), "bzija");
}

TEST_F(Sets, PassAnOrderOnWhileTheyAreEmpty) {
  note("a").after("middle");
  note("b");
  schedule.set("middle").after("b");
  EXPECT_EQ(run(), "ba");
}

TEST_F(Sets, AskTheirConditionsOnceATickJustBeforeTheirFirstSystem) {
  world.set_resource(Score{0});
  schedule.add("raise", [](Res<Score> score) { ++score->points; });
  schedule.set("odd").run_if([this](Res<const Score> score) {
    log += '?';
    return score->points % 2 == 1;
  });
  schedule.add("spoil", [](Res<Score> score) { ++score->points; }).in_set("odd");
  note("a").in_set("odd");
  schedule.add_stage("late");
  note("b").in_set("odd");
  EXPECT_EQ(run(), "?ab");
  world.set_resource(Score{1});
  EXPECT_EQ(run(), "?");
  EXPECT_THAT(schedule.graph(), HasSubstr("conditions of set odd"));
  EXPECT_EQ(schedule.times().size(), 4U);
}

TEST_F(Sets, HoldTheirSystemsBackOnAnyNumberOfThreads) {
  schedule = inlay::Schedule({.threads = 3, .min_saving = 0});
  schedule.set("even").run_if([](inlay::Local<int> asked) { return ++*asked % 2 == 0; });
  int runs[3] = {};
  for (int& own : runs) {
    schedule.add(std::to_string(&own - runs), [&own] { ++own; }).in_set("even");
  }
  run(20);
  EXPECT_THAT(runs, testing::Each(10));
}

TEST_F(Sets, MayBePausedOrTimedAndASystemObeysAllOfItsOwn) {
  const inlay::SystemSet slow = schedule.set("slow").every(2);
  schedule.set("other");
  note("a").in_set("slow");
  note("b").in_set("slow").in_set("other");
  EXPECT_EQ(run(4), "abab");
  schedule.set("other").pause();
  schedule.run(std::as_const(world));
  EXPECT_EQ(run(2), "aa");
  EXPECT_TRUE(slow.pause().paused());
  schedule.set("other").resume();
  EXPECT_EQ(run(2), "");
}

TEST_F(Sets, RefuseCyclesAndLeaveTheOrderAsItWas) {
  schedule.set("physics").after("a");
  note("a");
  note("b").in_set("physics");
  note("c").after("physics");
  EXPECT_REFUSED(schedule.system("b").before("a"), "cycle: b -> a -> physics -> b");
  EXPECT_REFUSED(schedule.system("b").after("physics"), "cycle");
  EXPECT_REFUSED(schedule.system("a").in_set("physics"), "putting \"a\" in", "cycle");
  EXPECT_REFUSED(schedule.system("c").in_set("physics"), "putting \"c\" in", "cycle");
  EXPECT_EQ(run(), "abc");
}

TEST_F(Sets, RefuseUnknownAndTakenNamesAndOrdersAgainstTheStages) {
  schedule.set("physics").after("input");
  note("a").in_set("fysics");
  EXPECT_REFUSED(schedule.set("a"), "already a system \"a\"");
  EXPECT_REFUSED(note("physics"), "already a set \"physics\"");
  EXPECT_REFUSED(run(), "no set \"fysics\"", "physics");
  schedule.remove("a");
  EXPECT_REFUSED(run(), "set \"physics\" is to run after", "\"input\"");
  note("a").in_set("physics");
  schedule.add_stage("late");
  note("input");
  EXPECT_REFUSED(run(), "\"a\" is to run after \"input\" because of set \"physics\"", "\"late\"");
}

TEST_F(Sets, StayWithTheirStagesWhenAnotherIsInserted) {
  schedule.add("count", [this](const inlay::World& seen) { log += std::to_string(seen.size()); });
  schedule.add_stage("late");
  note("z");
  schedule.add_stage_before("early", "update");
  schedule.add("spawn", [](inlay::Commands& commands) { commands.spawn(Player{}); });
  schedule.add_stage_after("middle", "update");
  note("m");
  EXPECT_REFUSED(schedule.add_stage_after("last", "lat"), "no stage \"lat\"", "late");
  EXPECT_REFUSED(schedule.add_stage_before("late", "early"), "already a stage");
  EXPECT_EQ(run(), "1mz");
  EXPECT_EQ(schedule.times().front().stage, "early");
}

}  // namespace
}  // namespace sets
