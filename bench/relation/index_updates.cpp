// What an index costs when lookups and changes alternate.

#include <inlay/relation.hpp>

#include "core/choices.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Infection {
  std::uint32_t state;
};

struct GridCell {
  std::uint32_t number;
};

/// Each agent asks how many are infected, and then changes its own state.
void change_crowded_key(Trial& trial) {
  inlay::World world;
  world.spawn_many(trial.entities(), Infection{0});
  const inlay::Index<Infection, &Infection::state> by_state(world);
  trial.check(std::uint64_t{by_state.count(0)});
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      std::uint64_t sum = 0;
      world.each([&](Infection& agent) {
        sum += by_state.count(1) + by_state.first(agent.state).index();
        agent.state ^= 1;
      });
      trial.check(sum);
    });
    trial.end_sample(trial.entities());
  }
}

/// Every agent moves to a random cell of a grid that is 40% full, and looks that cell up.
template <bool Interleaved>
void move_and_look(Trial& trial) {
  inlay::World world;
  const std::size_t cells = trial.entities() * 5 / 2;
  const std::vector<inlay::Entity> agents = world.spawn_many(trial.entities(), GridCell{0});
  const Indices places = pick(agents.size() + trial.samples() + 1, cells);
  const inlay::Index<GridCell, &GridCell::number> grid(world);
  for (std::size_t sample = 0; sample <= trial.samples(); ++sample) {
    trial.time([&] {
      std::uint64_t found = 0;
      const auto look = [&](std::size_t i) {
        found += grid.contains(places[i + sample]) ? 1U : 0U;
      };
      for (std::size_t i = 0; i < agents.size(); ++i) {
        world.edit<GridCell>(agents[i]).number = places[i + sample];
        if (Interleaved) look(i);
      }
      for (std::size_t i = 0; !Interleaved && i < agents.size(); ++i) look(i);
      trial.check(found);
    });
    sample == 0 ? trial.discard_sample() : trial.end_sample(agents.size());
  }
}

const Registration relation_index_updates([](Catalog& catalog) {
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {{"index-crowded", "changing one entity under a key that most share, then a lookup",
        "ns per change", "inlay", 1'000'000},
       {"index-move", "moving one entity to a random cell, then looking that up", "ns per move",
        "inlay", 1'000'000}});
  catalog.entries.insert(catalog.entries.end(),
                         {{"index-crowded", "inlay", change_crowded_key},
                          {"index-move", "inlay", move_and_look<true>},
                          {"index-move", "two-passes", move_and_look<false>}});
  catalog.targets.insert(catalog.targets.end(), {{"index-crowded", Goal::grows, 1.5, {}},
                                                 {"index-move", Goal::within, 1.5, {"two-passes"}},
                                                 {"index-move", Goal::grows, 1.5, {}, 10'000}});
});

}  // namespace
}  // namespace bench
