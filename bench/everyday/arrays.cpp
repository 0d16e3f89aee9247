#include "core/array_world.hpp"
#include "everyday/systems.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {
namespace {

using ArrayGame = ArrayWorld<Components<Position, Velocity, Sprite, Vitals, Weapon, Armor, Brain>>;

const Registration everyday_arrays([](Catalog& catalog) {
  catalog.entries.push_back(
      {"systems", "arrays", [](Trial& trial) { play_systems<ArrayGame>(trial, false); }});
});

}  // namespace
}  // namespace bench::everyday
