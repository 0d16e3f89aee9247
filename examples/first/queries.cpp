#include <cstdio>
#include <inlay/core.hpp>

struct Health {
  int points;
};
struct Armour {
  int points;
};
struct Flying {};

int main() {
  inlay::World world;
  world.spawn(Health{3});
  world.spawn(Health{3}, Armour{4});
  world.spawn(Health{3}, Flying{});

  // An earthquake hurts everything on the ground. Armour is optional.
  auto grounded = world.query<Health, const Armour*, inlay::Without<Flying>>();
  grounded.each([](Health& health, const Armour* armour) {
    health.points -= 5 - (armour != nullptr ? armour->points : 0);
  });

  for (auto [entity, health] : world.query<const Health>()) {
    if (health.points <= 0) world.destroy(entity);  // safe inside the loop
  }
  std::printf("%zu alive, %zu on the ground\n", world.size(), grounded.count());
}

// Output:
// 2 alive, 1 on the ground
