#include <cstdio>
#include <inlay/inlay.hpp>

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};

int main() {
  inlay::World world;
  const inlay::Entity ship = world.spawn(Position{0, 0}, Velocity{1, 2});
  const inlay::Snapshot start = world.snapshot();

  world.each([](Position& p, const Velocity& v) {
    p.x += v.x;
    p.y += v.y;
  });
  std::printf("moved to y = %g\n", world.get<Position>(ship).y);

  world.restore(start);
  std::printf("back at y = %g\n", world.get<Position>(ship).y);
}

// Output:
// moved to y = 2
// back at y = 0
