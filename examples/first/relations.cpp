#include <cstdio>
#include <inlay/relation.hpp>

struct Targets {};

template <>
struct inlay::Traits<Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};

int main() {
  inlay::World world;
  const inlay::Entity ship = world.spawn();
  const inlay::Entity turret = world.spawn();
  const inlay::Entity pirate = world.spawn();

  inlay::set_parent(world, turret, ship);
  inlay::link<Targets>(world, turret, pirate);
  std::printf("%zu aiming at the pirate\n", inlay::sources<Targets>(world, pirate).size());

  world.destroy(pirate);
  if (!inlay::target<Targets>(world, turret)) std::puts("the turret has no target");

  world.destroy(ship);
  if (!world.alive(turret)) std::puts("the turret went down with the ship");
}

// Output:
// 1 aiming at the pirate
// the turret has no target
// the turret went down with the ship
