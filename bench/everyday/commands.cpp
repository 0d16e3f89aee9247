// What it costs to put spawns and destroys off.

#include <inlay/core.hpp>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {
namespace {

/// `target` is the world or a Commands, and `finish` makes its changes take effect.
template <class Target, class Finish>
void spawn_and_destroy(Trial& trial, inlay::World& world, Target& target, Finish finish) {
  const auto count = static_cast<std::uint32_t>(trial.entities());
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      for (std::uint32_t id = 0; id < count; ++id) target.spawn(position_of(id), velocity_of(id));
      finish();
    });
    world.each([&](const Position& place, const Velocity& speed) { trial.check(place, speed); });
    const std::vector<inlay::Entity> entities = world.query<const Position>().entities();
    trial.time([&] {
      for (const inlay::Entity entity : entities) target.destroy(entity);
      finish();
    });
    trial.end_sample(count);
    trial.check(world.size());
  }
}

void through_commands(Trial& trial) {
  inlay::World world;
  inlay::Commands commands(world);
  spawn_and_destroy(trial, world, commands, [&] { commands.apply(); });
}

void without_commands(Trial& trial) {
  inlay::World world;
  spawn_and_destroy(trial, world, world, [] {});
}

const Registration everyday_commands([](Catalog& catalog) {
  catalog.entries.push_back({"commands", "inlay", through_commands});
  catalog.entries.push_back({"commands", "direct-calls", without_commands});
});

}  // namespace
}  // namespace bench::everyday
