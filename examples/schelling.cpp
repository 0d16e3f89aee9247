// Schelling's model of segregation. Residents of two groups live on a grid, one to a cell. In
// random order, each counts the neighbours of its own group, and if they are too few moves to an
// empty cell.

#include <cstdio>
#include <inlay/spatial.hpp>

using Cell = std::array<int, 2>;

struct Resident {
  int group;
  bool is_happy = false;
};

struct Rules {
  int side, residents, radius, wanted;
};

void populate(inlay::World& world, Rules rules, std::uint64_t seed) {
  world.set_resource(rules);
  world.set_resource(inlay::GridSpace<Cell>{.size = {rules.side, rules.side}});
  auto& random = world.emplace_resource<inlay::Random>(seed);
  const inlay::Grid<Cell> town(world);
  for (int i = 0; i < rules.residents; ++i) world.spawn(Resident{i % 2}, town.random_empty(random));
}

void relocate(inlay::Query<Resident, Cell> residents, inlay::Grid<Cell, Resident> town,
              inlay::Res<const Rules> rules, inlay::Res<inlay::Random> random) {
  std::vector<inlay::Entity> order = residents.entities();
  random->shuffle(order);
  for (const inlay::Entity agent : order) {
    Resident& self = residents.edit<Resident>(agent);
    int alike = 0;
    town.around(residents.get<Cell>(agent), inlay::moore(rules->radius),
                [&](const Cell&, const Resident& other) { alike += other.group == self.group; });
    self.is_happy = alike >= rules->wanted;
    if (!self.is_happy) residents.edit<Cell>(agent) = town.random_empty(*random);
  }
}

int main() {
  inlay::Schedule schedule;
  schedule.add("relocate", relocate);
  for (const Rules rules : {Rules{40, 1000, 1, 3}, Rules{100, 8000, 2, 8}}) {
    inlay::World world;
    populate(world, rules, 1);
    for (int step = 0; step < 20; ++step) schedule.run(world, 1);
    int happy = 0;
    world.each([&](const Resident& resident) { happy += resident.is_happy; });
    std::printf("%d of %d are happy\n", happy, rules.residents);
  }
}

// Output:
// 999 of 1000 are happy
// 7991 of 8000 are happy
