#include <gmock/gmock.h>
#include <inlay/schedule.hpp>

#include "core/components.hpp"
#include "schedule/schedule_log.hpp"
#include "support/expect_error.hpp"

namespace states {

enum class Screen { menu, loading, playing };
enum class Weather : unsigned char { sun, rain };
enum class Panel { closed, open };

}  // namespace states

template <>
struct inlay::Traits<states::Panel> {
  static constexpr bool transient = true;
};

namespace states {
namespace {

using inlay::Entity;
using inlay::EventWriter;
using inlay::Res;

class States : public ScheduleLog {
 protected:
  States() { schedule.add_state(Screen::menu); }

  void note_menu_and_play() {
    note("m").in_state(Screen::menu);
    note("p").in_state(Screen::playing, Screen::loading);
    note("(").on_enter(Screen::menu);
    note(")").on_exit(Screen::menu);
    note("[").on_enter(Screen::playing);
    note("]").on_exit(Screen::playing);
  }
};

TEST_F(States, ChangeAtTheStartOfTheTickAfterTheLastRequest) {
  note_menu_and_play();
  EXPECT_EQ(run(2), "(mm");
  schedule
      .add("start",
           [](EventWriter<Screen> next) {
             next.send(Screen::loading);
             next.send(Screen::playing);
           })
      .before("m");
  EXPECT_EQ(run(), "m");
  EXPECT_EQ(world.resource<Screen>(), Screen::menu);
  EXPECT_EQ(run(2), ")[pp");
}

TEST_F(States, EnterTheFirstEvenIfAnotherHasBeenAskedFor) {
  note_menu_and_play();
  world.send(Screen::playing);
  EXPECT_EQ(run(), "()[p");
}

TEST_F(States, FollowTheResourceIfItIsSetDirectly) {
  note_menu_and_play();
  world.set_resource(Screen::playing);
  EXPECT_EQ(run(), "[p");
  world.set_resource(Screen::menu);
  EXPECT_EQ(run(), "](m");
}

TEST_F(States, DestroyTheirEntitiesBetweenExitAndEnter) {
  const auto look = [this](const inlay::World& seen) {
    log += std::to_string(static_cast<int>(seen.resource<Screen>())) + ':' +
           std::to_string(seen.size()) + ' ';
  };
  schedule.add("open", [](inlay::Commands& commands) { commands.spawn(Screen::menu); })
      .on_enter(Screen::menu);
  schedule.add("leave", look).on_exit(Screen::menu);
  schedule.add("play", look).on_enter(Screen::playing);
  const Entity hero = world.spawn(Screen::playing);
  world.disable(world.spawn(Screen::menu));
  run();
  world.send(Screen::playing);
  EXPECT_EQ(run(), "0:3 2:1 ");
  EXPECT_TRUE(world.alive(hero));
}

TEST_F(States, AreIndependentAndFollowWhatEnteringAsksForInTheSameTick) {
  schedule.add_state(Weather::sun);
  note_menu_and_play();
  note("r").on_enter(Weather::rain);
  schedule
      .add("load",
           [](EventWriter<Screen> screen, EventWriter<Weather> weather) {
             screen.send(Screen::playing);
             weather.send(Weather::rain);
           })
      .on_enter(Screen::loading);
  run();
  world.send(Screen::loading);
  EXPECT_EQ(run(), ")r[p");
  world.send(Weather::sun);
  EXPECT_EQ(run(), "p");
}

TEST_F(States, GoBackWithARestoreAndRunNoSystemForIt) {
  note_menu_and_play();
  run();
  world.send(Screen::playing);
  const inlay::Snapshot asked = world.snapshot();
  run();
  const inlay::Snapshot playing = world.snapshot();
  world.restore(asked);
  EXPECT_EQ(run(), ")[p");
  world.restore(asked);
  world.restore(playing);
  EXPECT_EQ(run(), "p");
}

TEST_F(States, AreThoseOfAWorldThatEnteringRestores) {
  note_menu_and_play();
  world.set_resource(Screen::playing);
  run();
  const inlay::Snapshot saved = world.snapshot();
  schedule
      .add("load",
           [&](inlay::Commands& commands) {
             commands.run([&](inlay::World& same) { same.restore(saved); });
           })
      .on_enter(Screen::loading);
  world.send(Screen::loading);
  EXPECT_EQ(run(2), "]pp");
  EXPECT_EQ(world.resource<Screen>(), Screen::playing);
}

TEST_F(States, FinishAChangeThatAnExceptionCutShort) {
  const auto trip = [](inlay::Local<bool> tripped) {
    if (!std::exchange(*tripped, true)) throw inlay::Error("tripped");
  };
  schedule.add("exit", trip).on_exit(Screen::menu);
  schedule.add("enter", trip).on_enter(Screen::playing);
  note_menu_and_play();
  run();
  world.send(Screen::playing);
  EXPECT_REFUSED(run(), "tripped");
  EXPECT_REFUSED(run(), "tripped");
  EXPECT_EQ(run(), ")[p");
}

TEST_F(States, OrderTheirSystemsAndGateSets) {
  schedule.set("game").in_state(Screen::playing);
  note("b").on_enter(Screen::playing).in_set("game");
  note("a").on_enter(Screen::playing).before("b");
  note("g").in_set("game").after("a");
  EXPECT_EQ(run(), "");
  world.send(Screen::playing);
  EXPECT_EQ(run(2), "abgg");
  EXPECT_THAT(schedule.graph(), testing::HasSubstr("entering states::Screen 2"));
  schedule.system("b").after("g");
  EXPECT_REFUSED(run(), "\"b\" is to run after \"g\"", "entering");
}

TEST_F(States, AreFollowedByAFrameScheduleWhichMayDriveATransientOne) {
  inlay::Schedule fixed =
      std::exchange(schedule, inlay::Schedule({.name = "frame", .counts_ticks = false}));
  EXPECT_REFUSED(schedule.add_state(Screen::menu), "counts no ticks", "Screen");
  schedule.add_state(Panel::closed);
  note_menu_and_play();
  note("o").on_enter(Panel::open);
  EXPECT_EQ(run(), "");
  fixed.run(world, 1);
  EXPECT_EQ(run(2), "(mm");
  world.send(Screen::playing);
  world.send(Panel::open);
  EXPECT_EQ(run(), "om");
  fixed.run(world, 1);
  EXPECT_EQ(run(), ")[p");
}

TEST_F(States, LoseTheirEntitiesToAFrameScheduleOnlyWhereNoneDrivesThem) {
  inlay::Schedule frame({.counts_ticks = false});
  frame.add("open", [] {}).on_enter(Screen::menu);
  inlay::World client;
  client.set_resource(Screen::menu);
  const Entity button = client.spawn(Screen::menu);
  frame.run(client, 0);
  client.set_resource(Screen::playing);
  frame.run(client, 0);
  EXPECT_FALSE(client.alive(button));

  run();
  frame.run(world, 0);
  world.send(Screen::playing);
  run();
  const Entity for_next_time = world.spawn(Screen::menu);
  frame.run(world, 0);
  EXPECT_TRUE(world.alive(for_next_time));
}

TEST_F(States, RefuseMisuse) {
  EXPECT_REFUSED(schedule.add_state(Screen::playing), "already has the state");
  const inlay::System sunny = note("sunny").in_state(Weather::sun).in_state(Screen::menu);
  EXPECT_REFUSED(sunny.in_state(Screen::playing), "in_state(a, b)");
  schedule.remove("sunny");
  const inlay::System again =
      schedule.add("again", [](EventWriter<Screen> next) { next.send(Screen::playing); })
          .on_enter(Screen::menu);
  EXPECT_REFUSED(again.on_exit(Screen::menu), "already runs on a change of state");
  EXPECT_REFUSED(again.in_stage("update"), "in no stage");
  EXPECT_REFUSED(schedule.run(std::as_const(world)), "change of state");
  schedule.add("back", [](EventWriter<Screen> next) { next.send(Screen::menu); })
      .on_enter(Screen::playing);
  EXPECT_REFUSED(run(), "Screen", "in a circle");
  schedule.remove("back");
  note("wet").in_state(Weather::rain);
  EXPECT_REFUSED(run(), "\"wet\"", "Weather", "add_state");
  note("dry").on_enter(Weather::sun);
  EXPECT_REFUSED(run(), "on_enter", "Weather", "add_state");
}

}  // namespace
}  // namespace states
