#include <cstdio>
#include <inlay/schedule.hpp>
#include <vector>

struct Wealth {
  int coins;
};

void give(inlay::Query<Wealth> agents, inlay::Res<inlay::Random> random) {
  std::vector<inlay::Entity> order = agents.entities();
  random->shuffle(order);
  for (const inlay::Entity agent : order) {
    if (agents.get<Wealth>(agent).coins == 0) continue;
    --agents.edit<Wealth>(agent).coins;
    ++agents.edit<Wealth>(random->pick(order)).coins;
  }
}

int main() {
  inlay::World world;
  world.set_resource(inlay::Random{1});
  world.spawn_many(1000, Wealth{1});

  inlay::Schedule rules;
  rules.add("give", give);
  for (int step = 0; step < 100; ++step) rules.run(world, 1);

  int broke = 0;
  world.each([&](const Wealth& wealth) { broke += wealth.coins == 0 ? 1 : 0; });
  std::printf("%d of 1000 have nothing\n", broke);
}

// Output:
// 461 of 1000 have nothing
