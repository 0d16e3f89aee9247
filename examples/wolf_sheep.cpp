// Wolves, sheep and grass on a grid. Each animal walks at random, which costs energy, eats what it
// finds in its cell, and then starves, or perhaps gives half of its energy to a young one.

#include <cstdio>
#include <inlay/spatial.hpp>

using inlay::Entity;
using inlay::With;
using inlay::World;

struct Cell {
  int x, y;
};

struct Animal {
  /// `meal` is the energy that eating gives.
  double energy, meal, birth_chance;
};

struct Sheep {};
struct Wolf {};

struct Grass {
  int side, regrowth_steps;
  /// By cell: the steps until it is fully grown.
  std::vector<int> countdowns{};
};

struct Rules {
  int side, sheep, wolves, regrowth_steps;
  double sheep_birth_chance, wolf_birth_chance;
};

void populate(World& world, const Rules& rules, std::uint64_t seed) {
  const inlay::GridSpace<Cell> meadow{.size = {rules.side, rules.side}};
  world.set_resource(meadow);
  auto& random = world.emplace_resource<inlay::Random>(seed);
  const auto add = [&](auto species, int count, int meal, double birth_chance) {
    for (int i = 0; i < count; ++i) {
      const Animal animal{1.0 * random.between(1, 2 * meal), 1.0 * meal, birth_chance};
      world.spawn(species, animal, meadow.random_cell(random));
    }
  };
  add(Sheep{}, rules.sheep, 5, rules.sheep_birth_chance);
  add(Wolf{}, rules.wolves, 13, rules.wolf_birth_chance);
  Grass& grass = world.emplace_resource<Grass>(rules.side, rules.regrowth_steps);
  for (int i = 0; i < rules.side * rules.side; ++i) {
    grass.countdowns.push_back(random.chance(0.5) ? 0 : random.between(1, rules.regrowth_steps));
  }
}

/// `eat(cell)` says whether the animal has found food there. It dies below `least_energy`.
template <class Species>
void live(World& world, double least_energy, auto eat) {
  const auto& meadow = world.resource<inlay::GridSpace<Cell>>();
  auto& random = world.edit_resource<inlay::Random>();
  std::vector<Entity> order = world.query<With<Species>>().entities();
  random.shuffle(order);
  for (const Entity agent : order) {
    const Cell cell = meadow.random_around(world.get<Cell>(agent), inlay::moore(), random);
    world.set(agent, cell);
    Animal& animal = world.edit<Animal>(agent);
    animal.energy += (eat(cell) ? animal.meal : 0) - 1;
    if (animal.energy < least_energy) {
      world.destroy(agent);
    } else if (random.chance(animal.birth_chance)) {
      animal.energy /= 2;
      world.spawn(Species{}, animal, cell);
    }
  }
}

void step(World& world) {
  Grass& grass = world.edit_resource<Grass>();
  live<Sheep>(world, 1, [&](Cell cell) {
    int& countdown = grass.countdowns.begin()[cell.y * grass.side + cell.x];
    return countdown == 0 && (countdown = grass.regrowth_steps, true);
  });
  const inlay::Grid<Cell, With<Sheep>> sheep(world);
  live<Wolf>(world, 0, [&](Cell cell) { return world.destroy(sheep.first(cell)); });
  for (int& countdown : grass.countdowns) countdown = std::max(countdown - 1, 0);
}

int main() {
  for (const Rules rules : {Rules{25, 60, 40, 20, 0.2, 0.1}, Rules{100, 1000, 500, 10, 0.4, 0.2}}) {
    World world;
    populate(world, rules, 1);
    for (int i = 0; i < 100; ++i) step(world);
    std::printf("%zu sheep, %zu wolves\n", world.query<With<Sheep>>().count(),
                world.query<With<Wolf>>().count());
  }
}

// Output:
// 101 sheep, 25 wolves
// 1495 sheep, 2338 wolves
