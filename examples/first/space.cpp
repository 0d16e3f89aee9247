#include <cstdio>
#include <inlay/spatial.hpp>

struct Position {
  float x, y;
};
struct Guard {};
struct Thief {};

void watch(inlay::Query<const Position, inlay::With<Guard>> guards,
           inlay::Neighbours<Position, inlay::With<Thief>> thieves) {
  guards.each([&](const Position& post) {
    thieves.within(post, 10, [](const Position& p) { std::printf("a thief at x = %g\n", p.x); });
  });
}

int main() {
  inlay::World world;
  world.set_resource(inlay::Space<Position>{.reach = 10});  // the typical search radius
  world.spawn(Position{0, 0}, Guard{});
  world.spawn(Position{6, 3}, Thief{});
  world.spawn(Position{40, 0}, Thief{});

  inlay::Schedule schedule;
  schedule.add("watch", watch);
  schedule.run(world, 1);
}

// Output:
// a thief at x = 6
