#include <inlay/schedule.hpp>

#include "core/components.hpp"
#include "schedule/schedule_log.hpp"
#include "support/expect_error.hpp"

namespace locals {
namespace {

using inlay::Local;

class Locals : public ScheduleLog {
 protected:
  inlay::System count(const std::string& name, int step = 1) {
    return schedule.add(name,
                        [this, step](Local<int> sum) { log += std::to_string(*sum += step); });
  }
};

TEST_F(Locals, AreSharedWithNoOtherSystemLocalResourceOrWorld) {
  world.set_resource(7);
  count("ones");
  schedule.add("both", [this](Local<int> twos, Local<std::string> text, Local<int> threes) {
    log += text->append("x") + std::to_string(*twos += 2) + std::to_string(*threes += 3) + ' ';
  });
  EXPECT_EQ(run(2), "1x23 2xx46 ");
  EXPECT_EQ(world.resource<int>(), 7);
  EXPECT_EQ(schedule.graph().find("->"), std::string::npos);
  world = inlay::World();
  EXPECT_EQ(run(), "1x23 ");
}

TEST_F(Locals, GoBackWithARestoreUnlessTheyAreTransient) {
  count("state");
  schedule.add("mesh", [this](Local<Mesh> mesh) { log += std::to_string(++mesh->points) + ' '; });
  const inlay::Snapshot start = world.snapshot();
  run();
  const inlay::Snapshot first = world.snapshot();
  run();
  world.restore(first);
  EXPECT_EQ(run(), "23 ");
  world.restore(start);
  EXPECT_EQ(run(), "14 ");
  world = inlay::World();
  world.restore(first);
  EXPECT_EQ(run(), "21 ");
}

TEST_F(Locals, OfAFrameScheduleOutliveARestore) {
  schedule = inlay::Schedule({.name = "frame", .counts_ticks = false});
  count("frames");
  count("first", 7).once();
  const inlay::Snapshot start = world.snapshot();
  EXPECT_EQ(run(2), "172");
  world.restore(start);
  EXPECT_EQ(run(), "3");
}

TEST_F(Locals, MayBelongToConditions) {
  count("rare")
      .run_if([](Local<int> asked) { return ++*asked % 2 == 0; })
      .run_if([](Local<int> asked) { return ++*asked > 1; });
  EXPECT_EQ(run(3), "");
  EXPECT_EQ(run(3), "12");
}

TEST_F(Locals, GoWithTheirSystemOrSchedule) {
  count("a");
  run(2);
  schedule.remove("a");
  run();
  count("a");
  EXPECT_EQ(run(2), "12");
  schedule.leave(world);
  EXPECT_EQ(run(), "1");
}

TEST_F(Locals, AreRefusedOnAConstWorldAndWhereTheWorldHasAnotherType) {
  count("a");
  EXPECT_REFUSED(schedule.run(std::as_const(world)), "\"a\"", "has a Local", "counts_ticks");
  run();
  inlay::Schedule later;
  later.add("a", [](Local<float>) {});
  EXPECT_REFUSED(later.run(world, 1), "\"a\"", "Local<float>", "Local<int>", "Upgrades");
  EXPECT_EQ(run(), "2");
}

TEST_F(Locals, LetASystemRunOnceInEachHistory) {
  bool allowed = false;
  count("setup").once().run_if([&] { return allowed; });
  EXPECT_EQ(run(2), "");
  const inlay::Snapshot before = world.snapshot();
  allowed = true;
  EXPECT_EQ(run(3), "1");
  const inlay::Snapshot after = world.snapshot();
  world.restore(before);
  EXPECT_EQ(run(3), "1");
  world.restore(after);
  EXPECT_EQ(run(), "");
}

TEST_F(Locals, DoNotCountAsOnceARunWhoseCommandsWereDropped) {
  schedule.add("setup", [](inlay::Commands& commands) { commands.spawn(Player{}); }).once();
  schedule.add("trip", [](Local<bool> tripped) {
    if (!std::exchange(*tripped, true)) throw inlay::Error("tripped");
  });
  EXPECT_REFUSED(run(), "tripped");
  run(3);
  EXPECT_EQ(world.size(), 1U);
}

TEST_F(Locals, KeepNoEventWaitingForASystemThatHasRunOnce) {
  schedule = inlay::Schedule({.max_backlog = 2});
  schedule.add("send", [](inlay::EventWriter<Score> scores) { scores.send({1}); });
  schedule.add("first", [this](inlay::EventReader<Score>) { log += 'x'; }).once();
  EXPECT_EQ(run(9), "x");
}

}  // namespace
}  // namespace locals
