#include <cstdint>
#include <cstdio>
#include <inlay/history.hpp>
#include <inlay/schedule.hpp>

struct Position {
  float x;
};
struct Throttle {
  float speed;
};

void drive(inlay::Query<Position> cars, inlay::Res<const Throttle> throttle) {
  cars.each([&](Position& p) { p.x += throttle->speed; });
}

int main() {
  inlay::Schema schema;
  schema.add<Position, Throttle>();
  inlay::World world;
  world.spawn(Position{0});
  inlay::Schedule rules;
  rules.add("drive", drive);

  const inlay::Step step = [&](inlay::World& running) { rules.run(running, 1.F / 60); };
  const inlay::Inputs inputs = inlay::Inputs().set_resource(Throttle{1});

  inlay::Recorder recorder = *inlay::Recorder::start(world, schema, "race.replay");
  for (int i = 0; i < 100; ++i) {
    recorder.record(inputs).value();
    inputs.apply(world);
    step(world);
  }
  recorder.finish().value();
  const std::uint64_t last_hash = inlay::hash(world, schema);

  const inlay::Recording recording = *inlay::Recording::open("race.replay");
  inlay::Playback replay = *inlay::Playback::start(world, schema, recording, step);
  while (!replay.ended()) replay.step().value();
  std::puts(inlay::hash(world, schema) == last_hash ? "the same" : "different");

  rules.add("wobble", [calls = 0.F](inlay::Query<Position> cars) mutable {
    cars.each([&](Position& p) { p.x += ++calls; });
  });
  inlay::SyncTest test(world, schema, step);
  if (const auto desync = test.advance(inputs)) std::puts(to_string(*desync).c_str());
}

// Output:
// the same
// tick 100 ran two ways, first in the system "wobble": entity 0v1: Position.x: 104 -> 105
