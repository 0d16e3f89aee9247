// Wolves and sheep, with the rules and the density of the example's large size. Both sides keep
// their animals in a World. One walks and hunts through a GridSpace and a Grid. The other does so
// by hand, with a linked list for each cell that holds only the sheep.

#include <inlay/spatial.hpp>

#include <cmath>

#include "harness/catalog.hpp"

namespace bench {
namespace {

using inlay::Entity;

struct Patch {
  int x, y;
};

struct Energy {
  double amount;
};

struct Sheep {
  static constexpr int meal = 5;
  static constexpr double birth_chance = 0.4, least_energy = 1;
};

struct Wolf {
  static constexpr int meal = 13;
  static constexpr double birth_chance = 0.2, least_energy = 0;
};

class GridMeadow {
 public:
  GridMeadow(inlay::World& world, int side) : space_{.size = {side, side}}, sheep_(world) {
    world.set_resource(space_);
  }

  Patch walk(Patch from, inlay::Random& random) const {
    return space_.random_around(from, inlay::moore(), random);
  }

  [[nodiscard]] Entity first_sheep(Patch patch) const { return sheep_.first(patch); }
  static void add_sheep(Entity, Patch) {}
  static void remove_sheep(Entity, Patch) {}

 private:
  inlay::GridSpace<Patch> space_;
  inlay::Grid<Patch, inlay::With<Sheep>> sheep_;
};

class HandMeadow {
 public:
  HandMeadow(inlay::World&, int side)
      : side_(side), heads_(static_cast<std::size_t>(side * side)) {}

  Patch walk(Patch from, inlay::Random& random) const {
    while (true) {
      const Patch to{random.between(std::max(from.x - 1, 0), std::min(from.x + 1, side_ - 1)),
                     random.between(std::max(from.y - 1, 0), std::min(from.y + 1, side_ - 1))};
      if (to.x != from.x || to.y != from.y) return to;
    }
  }

  Entity first_sheep(Patch patch) {
    Entity lowest = head(patch);
    for (Entity at = lowest; at; at = next_[at.index()]) lowest = std::min(lowest, at);
    return lowest;
  }

  void add_sheep(Entity sheep, Patch patch) {
    if (sheep.index() >= next_.size()) next_.resize(2 * std::size_t{sheep.index()} + 1);
    next_[sheep.index()] = std::exchange(head(patch), sheep);
  }

  void remove_sheep(Entity sheep, Patch patch) {
    Entity* link = &head(patch);
    while (*link != sheep) link = &next_[link->index()];
    *link = next_[sheep.index()];
  }

 private:
  Entity& head(Patch patch) { return heads_[static_cast<unsigned>(patch.y * side_ + patch.x)]; }

  int side_;
  std::vector<Entity> heads_;
  /// By entity index.
  std::vector<Entity> next_;
};

template <class Meadow>
class Ecosystem {
 public:
  Ecosystem(inlay::World& world, std::size_t animals, std::uint64_t seed)
      : world_(world),
        random_{seed},
        side_(static_cast<int>(std::sqrt(static_cast<double>(animals) / 0.15))),
        meadow_(world, side_),
        countdowns_(static_cast<std::size_t>(side_ * side_)) {
    for (std::size_t i = 0; i < animals; ++i) i % 3 == 0 ? add_any<Wolf>() : add_any<Sheep>();
    for (int& countdown : countdowns_) {
      countdown = random_.chance(0.5) ? 0 : random_.between(1, regrowth_steps);
    }
  }

  void step() {
    live<Sheep>([&](Patch patch) {
      int& countdown = countdowns_[static_cast<unsigned>(patch.y * side_ + patch.x)];
      return countdown == 0 && (countdown = regrowth_steps, true);
    });
    live<Wolf>([&](Patch patch) {
      const Entity prey = meadow_.first_sheep(patch);
      if (prey) meadow_.remove_sheep(prey, patch);
      return prey && world_.destroy(prey);
    });
    for (int& countdown : countdowns_) countdown = std::max(countdown - 1, 0);
  }

  std::size_t turns = 0;

 private:
  static constexpr int regrowth_steps = 10;

  template <class Species>
  void add(Energy energy, Patch patch) {
    const Entity born = world_.spawn(Species{}, energy, patch);
    if (std::is_same_v<Species, Sheep>) meadow_.add_sheep(born, patch);
  }

  template <class Species>
  void add_any() {
    const Energy energy{1.0 * random_.between(1, 2 * Species::meal)};
    add<Species>(energy, {random_.below(side_), random_.below(side_)});
  }

  template <class Species, class Eat>
  void live(Eat eat) {
    constexpr bool is_sheep = std::is_same_v<Species, Sheep>;
    std::vector<Entity> order = world_.query<inlay::With<Species>>().entities();
    random_.shuffle(order);
    turns += order.size();
    for (const Entity agent : order) {
      auto& place = world_.edit<Patch>(agent);
      if (is_sheep) meadow_.remove_sheep(agent, place);
      const Patch patch = place = meadow_.walk(place, random_);
      auto& energy = world_.edit<Energy>(agent);
      energy.amount += (eat(patch) ? Species::meal : 0) - 1;
      if (energy.amount < Species::least_energy) {
        world_.destroy(agent);
        continue;
      }
      if (is_sheep) meadow_.add_sheep(agent, patch);
      if (random_.chance(Species::birth_chance)) add<Species>({energy.amount /= 2}, patch);
    }
  }

  inlay::World& world_;
  inlay::Random random_;
  int side_;
  Meadow meadow_;
  std::vector<int> countdowns_;
};

template <class Meadow>
void wolf_sheep(Trial& trial) {
  const std::size_t steps = trial.quick() || trial.entities() > 100'000 ? 5
                            : trial.entities() > 10'000                 ? 20
                                                                        : 100;
  for (std::size_t sample = 0; sample < trial.long_samples(); ++sample) {
    inlay::World world;
    std::size_t turns = 0;
    trial.time([&] {
      Ecosystem<Meadow> ecosystem(world, trial.entities(), sample);
      for (std::size_t step = 0; step < steps; ++step) ecosystem.step();
      turns = ecosystem.turns;
    });
    trial.end_sample(turns);
    world.each([&](Entity agent, const Patch& patch, const Energy& energy) {
      trial.check(agent, patch, energy);
    });
  }
}

const Registration spatial_wolf_sheep([](Catalog& catalog) {
  catalog.scenarios.push_back({"wolf-sheep", "wolves, sheep and grass, set-up included",
                               "ns per agent and step", "inlay", 1'000'000});
  catalog.entries.insert(catalog.entries.end(),
                         {{"wolf-sheep", "inlay", wolf_sheep<GridMeadow>},
                          {"wolf-sheep", "hand-grid", wolf_sheep<HandMeadow>}});
  catalog.targets.push_back({"wolf-sheep", Goal::within, 1.25, {"hand-grid"}});
});

}  // namespace
}  // namespace bench
