#include <cstdio>
#include <inlay/schedule.hpp>
#include <utility>

using inlay::Query;
using inlay::Res;

struct Position {
  float x;
};
struct Velocity {
  float x;
};
struct Menu {
  bool open;
};

void aim(Query<Velocity> movers) {
  movers.each([](Velocity& v) { v.x = 60; });
}

void move(Query<Position, const Velocity> movers, Res<const inlay::Time> time) {
  movers.each([dt = time->dt](Position& p, const Velocity& v) { p.x += v.x * dt; });
}

void report(Query<const Position, inlay::Changed<Position>> moved) {
  moved.each([](const Position& p) { std::printf("moved to %.0f\n", p.x); });
}

int main() {
  inlay::World world;
  world.spawn(Position{0}, Velocity{0});
  world.spawn(Position{100});
  world.set_resource(Menu{false});

  inlay::Schedule schedule;
  schedule.add("move", move).run_if([](Res<const Menu> menu) { return !menu->open; });
  schedule.add("aim", aim).before("move");
  schedule.add_stage("late");
  schedule.add("report", report).every(2);

  inlay::FixedStep step(1.0F / 60);
  inlay::Schedule drawing({.name = "drawing"});
  drawing.add("ships", [&](Query<const Position, const Velocity> ships) {
    const float ahead = step.fraction() * step.dt();
    for (auto [ship, p, v] : ships) std::printf("drawn at %.1f\n", p.x + v.x * ahead);
  });

  const double seconds_since_last_frame = 3.5 / 60;
  step.run(schedule, world, seconds_since_last_frame);
  drawing.run(std::as_const(world));

  inlay::Tracker<Position> tracker(world);
  const inlay::Changes& changes = tracker.update();
  std::printf("%zu to add to the scene\n", changes.added.size());
}

// Output:
// moved to 1
// moved to 100
// moved to 3
// drawn at 3.5
// 2 to add to the scene
