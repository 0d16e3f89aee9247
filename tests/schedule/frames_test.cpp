#include <gmock/gmock.h>
#include <inlay/schedule.hpp>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace frames {

struct Thud {
  int loudness;
};
struct Click {
  std::shared_ptr<int> token;
};

}  // namespace frames

template <>
struct inlay::Traits<frames::Click> {
  static constexpr bool transient = true;
};

namespace frames {
namespace {

using inlay::Entity;
using inlay::EventReader;
using inlay::Query;
using inlay::Res;
using inlay::Schedule;
using inlay::Time;
using inlay::World;
using testing::ElementsAre;
using testing::IsEmpty;

class Frames : public testing::Test {
 protected:
  /// Each tick sends its number.
  Frames() {
    fixed.add("send", [](inlay::EventWriter<Thud> thuds, Res<const Time> time) {
      thuds.send({static_cast<int>(time->tick)});
    });
  }

  inlay::System listen(Schedule& schedule) {
    return schedule.add("listen", [this](EventReader<Thud> thuds) {
      for (const Thud& thud : thuds) log.push_back(thud.loudness);
    });
  }

  void tick(int count = 1) {
    for (int i = 0; i < count; ++i) fixed.run(world, 0.5F);
  }

  std::vector<int> draw() {
    frame.run(world, 0.125F);
    return std::exchange(log, {});
  }

  std::vector<int> log;
  World world;
  Schedule fixed;
  Schedule frame{{.name = "frame", .max_backlog = 5, .counts_ticks = false}};
};

TEST_F(Frames, SeeTheirOwnDtAndLeaveTimeAlone) {
  Time seen;
  frame.add("look", [&](Res<const Time> time) { seen = *time; });
  draw();
  EXPECT_FALSE(world.has_resource<Time>());
  tick(3);
  draw();
  EXPECT_EQ(std::tuple(seen.dt, seen.tick, seen.elapsed), std::tuple(0.125F, 3U, 1.5));
  const Time& kept = world.resource<Time>();
  EXPECT_EQ(std::tuple(kept.dt, kept.tick, kept.elapsed), std::tuple(0.5F, 3U, 1.5));
}

TEST_F(Frames, NeedNoNameToStayApartFromTicks) {
  frame = Schedule({.counts_ticks = false});
  listen(frame);
  fixed.add("listen", [](EventReader<Thud> thuds) { thuds.skip(); });
  draw();
  tick(2);
  EXPECT_THAT(draw(), ElementsAre(0, 1));
}

TEST_F(Frames, RefuseToWriteTimeOrToReadWhatCannotBeCopied) {
  EXPECT_REFUSED(frame.add("a", [](Res<Time>) {}), "counts no ticks", "Res<const inlay::Time>");
  EXPECT_REFUSED(frame.add("a", [](EventReader<MoveOnly>) {}), "MoveOnly", "copied");
  EXPECT_FALSE(frame.has("a"));
}

TEST_F(Frames, ReadEachEventOnceHoweverManyTicksLieBetween) {
  listen(frame);
  draw();
  tick(3);
  world.send(Thud{9});
  EXPECT_THAT(draw(), ElementsAre(0, 1, 2, 9));
  EXPECT_THAT(draw(), IsEmpty());
  tick();
  EXPECT_THAT(draw(), ElementsAre(3));
}

TEST_F(Frames, ForgetTheUnreadEventsOfTicksThatARestoreUndoes) {
  listen(frame);
  draw();
  tick(2);
  const inlay::Snapshot second = world.snapshot();
  tick(2);
  world.restore(second);
  tick();
  EXPECT_THAT(draw(), ElementsAre(0, 1, 2));
  world.restore(second);
  tick();
  EXPECT_THAT(draw(), ElementsAre(2));
}

TEST_F(Frames, ThatFallBehindThrowThemselvesAndNeverStopATick) {
  listen(frame);
  draw();
  tick(7);
  EXPECT_REFUSED(draw(), "frame/listen", "missed 2", "Thud");
  EXPECT_THAT(draw(), ElementsAre(0, 1, 2, 3, 4));
  frame.leave(world);
  tick(7);
  EXPECT_THAT(draw(), IsEmpty());
}

TEST_F(Frames, CarryOnAfterAnotherScheduleOfTheirNameHasLeft) {
  listen(frame);
  draw();
  Schedule({.name = "frame"}).leave(world);
  draw();
  tick();
  EXPECT_THAT(draw(), ElementsAre(0));
}

TEST_F(Frames, PassTransientEventsAroundAndDropThemWithoutAnyTick) {
  const auto token = std::make_shared<int>();
  const auto count = [this](EventReader<Click> clicks) {
    log.push_back(static_cast<int>(clicks.size()));
    clicks.skip();
  };
  frame.add("earlier", count);
  frame.add("click", [&](inlay::EventWriter<Click> clicks) { clicks.send({token}); });
  frame.add("later", count);
  EXPECT_THAT(draw(), ElementsAre(0, 1));
  for (int i = 0; i < 50; ++i) EXPECT_THAT(draw(), ElementsAre(1, 1));
  EXPECT_LT(token.use_count(), 5);
}

TEST_F(Frames, HearNoticesAndSeeChanges) {
  frame.add("count", [this](EventReader<inlay::Spawned> born,
                            EventReader<inlay::ComponentChanged<Health>> hurt,
                            Query<inlay::Changed<Health>> changed) {
    for (const std::size_t count : {born.size(), hurt.size(), changed.count()}) {
      log.push_back(static_cast<int>(count));
    }
    born.skip();
    hurt.skip();
  });
  const Entity first = world.spawn(Health{1});
  EXPECT_THAT(draw(), ElementsAre(0, 0, 1));
  world.spawn(Health{2});
  tick(2);
  world.edit<Health>(first).points = 0;
  EXPECT_THAT(draw(), ElementsAre(1, 1, 2));
  EXPECT_THAT(draw(), ElementsAre(0, 0, 0));
}

TEST_F(Frames, RunAnEverySystemInTheFirstFrameAfterEachMultipleOfTicks) {
  frame.add("slow", [this](Res<const Time> time) { log.push_back(static_cast<int>(time->tick)); })
      .every(3);
  EXPECT_THAT(draw(), ElementsAre(0));
  tick(2);
  EXPECT_THAT(draw(), IsEmpty());
  tick(2);
  EXPECT_THAT(draw(), ElementsAre(4));
  EXPECT_THAT(draw(), IsEmpty());
}

TEST_F(Frames, MayRunWholeTicksInsideASystem) {
  frame.add("simulate", [this](World&) { tick(2); });
  listen(frame);
  EXPECT_THAT(draw(), ElementsAre(0, 1));
  // Had those ticks not ended, a new reader would find their events.
  listen(fixed);
  tick();
  EXPECT_THAT(log, ElementsAre(2));
}

}  // namespace
}  // namespace frames
