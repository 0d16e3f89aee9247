// What it costs to build a long schedule.

#include <inlay/schedule.hpp>

#include <string>

#include "harness/catalog.hpp"

namespace bench {
namespace {

struct Turns {
  std::uint64_t count = 0;
};

void chain_systems(Trial& trial) {
  const std::size_t count = trial.entities() / 25;
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    inlay::World world;
    world.set_resource(Turns{});
    inlay::Schedule schedule;
    trial.time([&] {
      for (std::size_t i = 0; i < count; ++i) {
        const inlay::System system =
            schedule.add(std::to_string(i), [](inlay::Res<Turns> turns) { ++turns->count; });
        if (i != 0) system.after(std::to_string(i - 1));
      }
      schedule.run(world, 1);
    });
    trial.end_sample(count);
    trial.check(world.resource<Turns>());
  }
}

const Registration schedule_ordering([](Catalog& catalog) {
  catalog.scenarios.push_back(
      {"after-chain", "adding a system for each 25 entities, each after the last, and one tick",
       "ns per system", "inlay", 100'000});
  catalog.entries.push_back({"after-chain", "inlay", chain_systems});
  catalog.targets.push_back({"after-chain", Goal::grows, 1.5, {}, 10'000});
});

}  // namespace
}  // namespace bench
