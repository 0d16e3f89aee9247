// Frame schedules, as hashes, saves, timelines and recordings see them.

#include <gmock/gmock.h>
#include <inlay/dynamic.hpp>
#include <inlay/history.hpp>

#include "io/town.hpp"
#include "support/expect_error.hpp"
#include "support/property.hpp"

namespace frame_loop {

struct Gold {
  int coins;
};
struct Payment {
  int coins;
};
struct Glow {
  float seconds;
};
struct Sparkle {};
enum class Hour { day, night };

}  // namespace frame_loop

template <>
struct inlay::Traits<frame_loop::Glow> {
  static constexpr bool transient = true;
};
template <>
struct inlay::Traits<frame_loop::Sparkle> {
  static constexpr bool transient = true;
};

namespace frame_loop {
namespace {

using inlay::Commands;
using inlay::Entity;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Query;
using inlay::Res;
using inlay::Schedule;
using inlay::Time;
using inlay::World;

const inlay::Schema& schema() {
  static const inlay::Schema made = [] {
    inlay::Schema types;
    types.add<Gold, Payment, Hour>();
    return types;
  }();
  return made;
}

std::uint64_t hash(const World& world) { return inlay::hash(world, schema()); }

/// A game whose ticks use every sort of state, and whose frames use it all in transient form.
struct Market {
  explicit Market(std::size_t threads = 1)
      : frame({.name = "frame", .threads = threads, .min_saving = 0, .counts_ticks = false}) {
    world.set_resource(inlay::Random{7});
    for (int i = 0; i < 70; ++i) world.spawn(Gold{i % 5});
    add_rules();
    add_presentation();
  }

  void add_rules() {
    fixed.add_state(Hour::day);
    fixed.add("clock", [](inlay::Local<int> ticks, EventWriter<Hour> next) {
      next.send(++*ticks % 4 < 2 ? Hour::day : Hour::night);
    });
    fixed.add("trade", [](Query<Gold> all, Res<inlay::Random> random, Commands& commands,
                          EventWriter<Payment> payments, Res<const Time> time) {
      all.each([&](Entity entity, Gold& gold) {
        if ((gold.coins += random->between(-1, 1)) < 0) commands.destroy(entity);
      });
      commands.spawn(Gold{1});
      payments.send({static_cast<int>(time->tick)});
    });
    fixed
        .add(
            "tax",
            [](EventReader<Payment> payments, EventReader<inlay::Destroyed> gone,
               Query<inlay::Added<Gold>> fresh, Commands& commands) {
              commands.spawn(Gold{static_cast<int>(payments.size() + gone.size() + fresh.count())});
              payments.skip();
              gone.skip();
            })
        .every(3);
  }

  void add_presentation() {
    frame.add("hear", [this](EventReader<Payment> payments) {
      for (const Payment& payment : payments) heard.push_back(payment.coins);
    });
    frame.add("light", [](Query<inlay::Added<Gold>> fresh, Commands& commands) {
      fresh.each([&](Entity entity) { commands.set(entity, Glow{0}); });
    });
    frame.add("fade", [](Query<Glow, inlay::Changed<Gold>> lit, Res<const inlay::Random> random,
                         Res<const Time> time, Commands& commands, EventWriter<Sparkle> sparkles) {
      lit.par_each([&](Entity entity, Glow& glow) {
        glow.seconds += time->dt;
        sparkles.send({});
        if (random->stream(entity, time->tick).chance(0.2F)) commands.remove<Glow>(entity);
      });
    });
    frame.add("notice", [](EventReader<inlay::Destroyed> gone, EventReader<Sparkle> sparkles,
                           EventReader<inlay::ComponentAdded<Glow>> lit,
                           EventReader<inlay::ComponentChanged<Gold>>) {
      gone.skip();
      sparkles.skip();
      lit.skip();
    });
    frame.add("flash", [](World& same) { same.send(Sparkle{}); }).every(2);
    frame.set("lamps").in_state(Hour::night).run_if([](inlay::Local<int> asked) {
      return ++*asked > 1;
    });
    frame.add("dusk", [](inlay::Local<int> nights) { ++*nights; }).on_enter(Hour::night);
    frame.add("first lamp", [](EventReader<Payment>) {}).in_set("lamps").once();
  }

  void draw(std::uint32_t frames = 1) {
    while (frames-- > 0) frame.run(world, 0.01F);
  }

  World world;
  Schedule fixed;
  Schedule frame;
  inlay::Step step = [this](World& same) { fixed.run(same, 0.5F); };
  std::vector<int> heard;
};

TEST(FrameRate, ChangesNoHashSaveOrTimeline) {
  EXPECT_TRUE(support::holds_for_all(16, [](support::Tape& tape) {
    Market plain;
    Market drawn(1 + tape.below(2));
    inlay::Timeline plain_past(plain.world, plain.step);
    inlay::Timeline drawn_past(drawn.world, drawn.step);
    while (!tape.ended()) {
      drawn.draw(tape.below(4));
      REQUIRE(hash(drawn.world) == hash(plain.world));
      const std::uint32_t choice = tape.below(6);
      for (inlay::Timeline* past : {&plain_past, &drawn_past}) {
        choice == 0 ? void(past->undo()) : past->advance();
      }
    }
    drawn.draw();
    REQUIRE(*inlay::save_bytes(drawn.world, schema()) == *inlay::save_bytes(plain.world, schema()));
  }));
}

TEST(FrameRate, ChangesNoByteOfARecording) {
  const Folder folder;
  std::vector<std::string> files;
  for (const std::uint32_t frames : {0U, 1U, 3U}) {
    Market game;
    auto recorder = *inlay::Recorder::start(game.world, schema(), folder / "market.replay");
    for (int tick = 0; tick < 8; ++tick) {
      game.draw(frames);
      recorder.record().value();
      game.step(game.world);
    }
    recorder.finish().value();
    std::ifstream file(folder / "market.replay", std::ios::binary);
    files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
  }
  EXPECT_THAT(files, testing::Each(files[0]));
}

TEST(FrameReaders, HearASyncTestedTickOnceAndNothingFromBeforeALoad) {
  Market game;
  game.draw();
  inlay::SyncTest checked(game.world, schema(), game.step);
  for (int tick = 0; tick < 2; ++tick) EXPECT_FALSE(checked.advance());
  game.draw();
  game.step(game.world);
  inlay::load_bytes(game.world, schema(), *inlay::save_bytes(game.world, schema())).value();
  game.step(game.world);
  game.draw();
  EXPECT_THAT(game.heard, testing::ElementsAre(0, 1, 3));
}

TEST(FrameReaders, MayBeMadeAtRunTime) {
  inlay::Schema types;
  const inlay::Type& bell = **inlay::dynamic::define_event(types, "Bell", {{"tune", "string"}});
  World world;
  Schedule fixed;
  Schedule frame({.name = "frame", .counts_ticks = false});
  int rung = 0;
  inlay::dynamic::add_system(frame, "listen", {.reads_events = {&bell}},
                             [&](const inlay::dynamic::SystemContext& context) {
                               context.read(bell, [&](auto, const auto&) { ++rung; });
                             });
  frame.run(world, 0);
  const inlay::Snapshot start = world.snapshot();
  for (int ticks = 3; ticks > 1; --ticks) {
    world.restore(start);
    for (int i = 0; i < ticks; ++i) {
      inlay::dynamic::send(world, bell).value();
      fixed.run(world, 1);
    }
  }
  const std::uint64_t before = inlay::hash(world, types);
  frame.run(world, 0);
  EXPECT_EQ(rung, 2);
  EXPECT_EQ(inlay::hash(world, types), before);
}

}  // namespace
}  // namespace frame_loop
