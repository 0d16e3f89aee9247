// usage: page_game [PORT]
// A game for the browser tests. Its hero has a field of every kind, and never stops changing.

#include <inlay/inspect.hpp>

#include <thread>

#include "io/town.hpp"

namespace {

struct Stamina {
  int points = 1'000'000;
  float rate = 1.5F;
};
struct Dazed {
  int turns = 3;
};
struct Tuning {
  bool dazes = true;
  /// A negative one makes each tick fail.
  int arrows = 40;
  /// The game stops calling `update` for this long.
  int stall_seconds = 0;
};
struct Noise {
  int level = 0;
};
struct Shot {
  inlay::Entity by;
};
struct Death {
  inlay::Entity of;
};

inlay::Schema make_schema() {
  inlay::Schema schema = town::make_schema();
  schema.add<Dazed, Tuning, Noise>();
  schema.add<Shot>().usage(inlay::Usage::event);
  schema.add<Death>().usage(inlay::Usage::event);
  schema.add<Stamina>().range("rate", 0, 10).description("rate", "Points lost in each tick.");
  return schema;
}

inlay::World make_world() {
  inlay::World world;
  world.set_resource(Tuning{});
  const inlay::Entity hero =
      world.build("hero").with(Position{}).with(Stamina{}).with<Frozen>().spawn();
  game::Everything all = town::awkward(hero);
  all.title = "two\nlines";
  world.set(hero, all);
  const inlay::Entity level = world.build("level").spawn();
  for (int i = 0; i < 150; ++i) {
    const auto place = static_cast<float>(i);
    inlay::set_parent(world, world.spawn(Position{place, 20 + place / 2}, Health{i}), level);
  }
  return world;
}

void play(inlay::World& world) {
  const std::uint64_t tick = world.resource<inlay::Time>().tick;
  const Tuning tuning = world.resource<Tuning>();
  if (tuning.arrows < 0) throw std::runtime_error("there cannot be fewer than no arrows");
  world.each([](Health& health) { ++health.points; });
  for (int i = 0; i < tuning.arrows; ++i) world.send(Noise{i});
  const inlay::Entity hero = world.find("hero");
  if (!world.has<Stamina>(hero)) return;
  --world.edit<Stamina>(hero).points;
  if (tick % 30 == 0) world.send(Death{hero}, world.send(Shot{hero}));
  if (tick % 20 != 0 || !tuning.dazes) return;
  if (world.has<Dazed>(hero)) {
    world.remove<Dazed>(hero);
  } else {
    world.set(hero, Dazed{});
  }
}

}  // namespace

int main(int count, char** arguments) {
  const inlay::Schema schema = make_schema();
  inlay::World world = make_world();
  inlay::Schedule rules;
  rules.add("play", play);
  const auto port = static_cast<std::uint16_t>(count > 1 ? std::stoi(arguments[1]) : 0);
  auto inspector = *inlay::Inspector::start(world, schema, {.port = port, .schedule = &rules});
  // It ends by itself, should the test that started it be killed.
  for (int frame = 0; frame < 30'000; ++frame) {
    if (inspector.update()) inspector.pause_on_error([&] { rules.run(world, 1.F / 60); });
    if (const int seconds = world.resource<Tuning>().stall_seconds; seconds != 0) {
      world.edit_resource<Tuning>().stall_seconds = 0;
      std::this_thread::sleep_for(std::chrono::seconds(seconds));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(16));
  }
}
