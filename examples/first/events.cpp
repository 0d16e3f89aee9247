#include <cstdio>
#include <inlay/schedule.hpp>

struct Trap {
  int damage;
};
struct Hit {
  int damage;
};

void spring_traps(inlay::Query<const Trap> traps, inlay::EventWriter<Hit> hits) {
  traps.each([&](const Trap& trap) { hits.send({trap.damage}); });
}

void show_hits(inlay::EventReader<Hit> hits) {
  for (const Hit& hit : hits) std::printf("hit for %d\n", hit.damage);
}

int main() {
  inlay::World world;
  world.spawn(Trap{3});

  inlay::Schedule schedule;
  schedule.add("spring traps", spring_traps);
  schedule.add("show hits", show_hits);

  world.send(Hit{10});  // code outside a system sends through the world
  schedule.run(world, 1.0F / 60);
}

// Output:
// hit for 10
// hit for 3
