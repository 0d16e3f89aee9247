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
  const inlay::Entity car = world.spawn(Position{0});
  inlay::Schedule rules;
  rules.add("drive", drive);

  const inlay::Step step = [&](inlay::World& running) { rules.run(running, 1.F / 60); };
  const inlay::Inputs inputs = inlay::Inputs().set_resource(Throttle{1});

  inlay::Timeline timeline(world, step);
  for (int i = 0; i < 10; ++i) timeline.advance(inputs);
  timeline.set_inputs(4, inlay::Inputs().set_resource(Throttle{100}));
  timeline.rerun(4);
  std::printf("x = %g\n", world.get<Position>(car).x);

  const inlay::Result<inlay::Differences> changes =
      inlay::diff(timeline.snapshot(4), timeline.snapshot(5), schema);
  std::puts(to_string(changes->front()).c_str());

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
// x = 109
// entity 0v1: Position.x: 4 -> 104
// the same
// tick 110 ran two ways, first in the system "wobble": entity 0v1: Position.x: 213 -> 214
