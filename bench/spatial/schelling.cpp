// Schelling's model, with the rules of the example's two sizes. Both sides keep their residents in
// a World. One finds them through a Grid, and the other through an array of handles.

#include <inlay/spatial.hpp>

#include <cmath>

#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Home {
  int x, y;
};

struct Resident {
  int group;
  int is_happy;
};

class GridTown {
 public:
  GridTown(inlay::World& world, int side) : grid_(world) {
    world.set_resource(inlay::GridSpace<Home>{.size = {side, side}});
  }

  [[nodiscard]] int count_alike(Home home, int radius, int group) const {
    int alike = 0;
    grid_.around(home, inlay::moore(radius), [&](const Home&, const Resident& other) {
      alike += other.group == group ? 1 : 0;
    });
    return alike;
  }

  Home find_empty(inlay::Random& random) const { return grid_.random_empty(random); }
  static void put(Home, inlay::Entity) {}

 private:
  inlay::Grid<Home, Resident> grid_;
};

class HandTown {
 public:
  HandTown(inlay::World& world, int side)
      : world_(world), side_(side), cells_(static_cast<std::size_t>(side * side)) {}

  [[nodiscard]] int count_alike(Home home, int radius, int group) const {
    int alike = 0;
    for (int y = std::max(home.y - radius, 0); y <= std::min(home.y + radius, side_ - 1); ++y) {
      for (int x = std::max(home.x - radius, 0); x <= std::min(home.x + radius, side_ - 1); ++x) {
        const inlay::Entity other = cells_[offset({x, y})];
        if (!other || (x == home.x && y == home.y)) continue;
        alike += world_.get<Resident>(other).group == group ? 1 : 0;
      }
    }
    return alike;
  }

  Home find_empty(inlay::Random& random) const {
    while (true) {
      const Home home{random.below(side_), random.below(side_)};
      if (!cells_[offset(home)]) return home;
    }
  }

  void put(Home home, inlay::Entity resident) { cells_[offset(home)] = resident; }

 private:
  [[nodiscard]] std::size_t offset(Home home) const {
    return static_cast<unsigned>(home.y * side_ + home.x);
  }

  const inlay::World& world_;
  int side_;
  std::vector<inlay::Entity> cells_;
};

template <class Town>
void relocate(inlay::World& world, Town& town, inlay::Random& random, int radius, int wanted) {
  std::vector<inlay::Entity> order = world.query<inlay::With<Resident>>().entities();
  random.shuffle(order);
  for (const inlay::Entity agent : order) {
    auto& self = world.edit<Resident>(agent);
    const Home home = world.get<Home>(agent);
    self.is_happy = town.count_alike(home, radius, self.group) >= wanted ? 1 : 0;
    if (self.is_happy != 0) continue;
    const Home next = town.find_empty(random);
    world.set(agent, next);
    town.put(home, {});
    town.put(next, agent);
  }
}

template <class Town, int Radius, int Wanted, int PerMille>
void schelling(Trial& trial) {
  const std::size_t steps = trial.quick() || trial.entities() > 100'000 ? 3 : 20;
  const auto side = static_cast<int>(
      std::ceil(std::sqrt(static_cast<double>(trial.entities()) * 1000 / PerMille)));
  for (std::size_t sample = 0; sample < trial.long_samples(); ++sample) {
    inlay::World world;
    trial.time([&] {
      inlay::Random random{sample};
      Town town(world, side);
      for (std::size_t i = 0; i < trial.entities(); ++i) {
        const Home home = town.find_empty(random);
        town.put(home, world.spawn(Resident{static_cast<int>(i % 2), 0}, home));
      }
      for (std::size_t step = 0; step < steps; ++step)
        relocate(world, town, random, Radius, Wanted);
    });
    trial.end_sample(steps * trial.entities());
    world.each([&](inlay::Entity agent, const Home& home, const Resident& resident) {
      trial.check(agent, home, resident);
    });
  }
}

const Registration spatial_schelling([](Catalog& catalog) {
  catalog.scenarios.insert(catalog.scenarios.end(),
                           {{"schelling-8", "Schelling's model with 8 neighbours, set-up included",
                             "ns per agent and step", "inlay", 1'000'000},
                            {"schelling-24", "the same with 24, on a fuller grid",
                             "ns per agent and step", "inlay", 1'000'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"schelling-8", "inlay", schelling<GridTown, 1, 3, 625>},
                          {"schelling-8", "hand-grid", schelling<HandTown, 1, 3, 625>},
                          {"schelling-24", "inlay", schelling<GridTown, 2, 8, 800>},
                          {"schelling-24", "hand-grid", schelling<HandTown, 2, 8, 800>}});
  catalog.targets.insert(catalog.targets.end(),
                         {{"schelling-8", Goal::within, 1.25, {"hand-grid"}},
                          {"schelling-24", Goal::within, 1.25, {"hand-grid"}}});
});

}  // namespace
}  // namespace bench
