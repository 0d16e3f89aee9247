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
  inlay::World world;
  const inlay::Entity car = world.spawn(Position{0});
  inlay::Schedule rules;
  rules.add("drive", drive);

  const inlay::Step step = [&](inlay::World& running) { rules.run(running, 1.F / 60); };
  inlay::Timeline timeline(world, step);
  for (int i = 0; i < 10; ++i) timeline.advance(inlay::Inputs().set_resource(Throttle{1}));
  std::printf("x = %g\n", world.get<Position>(car).x);

  timeline.go_to(4);
  std::printf("rewound, x = %g\n", world.get<Position>(car).x);

  // Give tick 4 another input, and run ticks 4 to 9 again.
  timeline.set_inputs(4, inlay::Inputs().set_resource(Throttle{100}));
  timeline.rerun(4);
  std::printf("run again, x = %g\n", world.get<Position>(car).x);
}

// Output:
// x = 10
// rewound, x = 4
// run again, x = 109
