#include <cstdio>
#include <inlay/schedule.hpp>

struct Walker {
  double x;
};

void wander(inlay::Query<Walker> walkers, inlay::Res<const inlay::Random> random,
            inlay::Res<const inlay::Time> time) {
  walkers.par_each([&](inlay::Entity entity, Walker& walker) {
    walker.x += random->stream(entity, time->tick).normal();
  });
}

double simulate(std::size_t threads) {
  inlay::World world;
  world.set_resource(inlay::Random{42});
  world.spawn_many(10'000, Walker{0});

  inlay::Schedule schedule({.threads = threads});
  schedule.add("wander", wander);
  for (int tick = 0; tick < 10; ++tick) schedule.run(world, 1);

  double sum = 0;
  world.each([&](const Walker& walker) { sum += walker.x; });
  return sum;
}

int main() { std::puts(simulate(1) == simulate(4) ? "the same result" : "different results"); }

// Output:
// the same result
