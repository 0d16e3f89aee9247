#include <inlay/inlay.hpp>

#include <cstdio>

struct Health {
  int points;
};

/// Given any argument, it misuses the world.
int main(int argc, char**) {
  inlay::World world;
  const inlay::Entity entity = world.spawn(Health{1});
  const inlay::Snapshot snapshot = world.snapshot();
  world.destroy(entity);
  if (argc == 1) world.restore(snapshot);
  world.each([](Health& health) { health.points += 41; });
  std::printf("health %d\n", world.get<Health>(entity).points);
}
