#include <cstdio>
#include <inlay/core.hpp>

struct Health {
  int points;
};
struct Poisoned {};

int main() {
  inlay::World world;
  const inlay::Entity troll = world.spawn(Health{9});

  Health& health = world.edit<Health>(troll);
  world.set(troll, Poisoned{});
  world.spawn_many(1000, Health{1});
  health.points -= 2;  // still valid: components never move

  const inlay::Snapshot before = world.snapshot();
  world.destroy(troll);
  if (world.try_get<Health>(troll) == nullptr) std::puts("the troll is gone");

  world.restore(before);
  std::printf("it is back with %d points\n", world.get<Health>(troll).points);
}

// Output:
// the troll is gone
// it is back with 7 points
