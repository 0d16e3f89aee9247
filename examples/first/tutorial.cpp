#include <cstdio>
#include <inlay/inlay.hpp>

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

void move(inlay::Query<Position, const Velocity> movers, inlay::Res<const inlay::Time> time) {
  movers.each([dt = time->dt](Position& p, const Velocity& v) { p.x += v.x * dt; });
}

int main() {
  inlay::World world;
  const inlay::Entity ship = world.spawn(Position{0, 0}, Velocity{3, 0});

  inlay::Schedule schedule;
  schedule.add("move", move);
  for (int tick = 0; tick < 60; ++tick) schedule.run(world, 1.0F / 60);

  std::printf("the ship is at x = %.1f\n", world.get<Position>(ship).x);
}

// Output:
// the ship is at x = 3.0
