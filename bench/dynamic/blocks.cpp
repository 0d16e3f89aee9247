#include <inlay/dynamic.hpp>

#include <bit>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

/// The work of both sides. It is not inlined, so that they run the very same instructions.
[[gnu::noinline]] void move_block(std::uint64_t mask, Position* __restrict positions,
                                  const Velocity* __restrict velocities) {
  if (mask == ~std::uint64_t{0}) {
    for (std::size_t slot = 0; slot < 64; ++slot) move(positions[slot], velocities[slot]);
    return;
  }
  for (; mask != 0; mask &= mask - 1) {
    move(positions[std::countr_zero(mask)], velocities[std::countr_zero(mask)]);
  }
}

template <class Pass>
void time_blocks(Trial& trial, inlay::World& world, Pass pass) {
  world.spawn_many(trial.entities(), Position{0, 0}, Velocity{1, 2});
  for (std::size_t sample = 0; sample < 2 * trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t i = 0; i < trial.passes(); ++i) {
        pass();
        end_pass();
      }
    });
    trial.end_sample(trial.passes() * trial.entities());
  }
  world.each([&](const Position& position) { trial.check(position); });
}

void typed_blocks(Trial& trial) {
  inlay::World world;
  const auto query = world.query<Position, const Velocity>();
  time_blocks(trial, world, [&] {
    query.each_block([](std::uint64_t mask, Position* positions, const Velocity* velocities) {
      move_block(mask, positions, velocities);
    });
  });
}

void dynamic_blocks(Trial& trial) {
  inlay::Schema schema;
  schema.add<Position, Velocity>();
  inlay::World world;
  const inlay::NamedQuery query =
      *inlay::NamedQuery::make(world, schema, {"Position&", "Velocity"});
  time_blocks(trial, world, [&] {
    query.each_block([](const inlay::QueryBlock& block) {
      move_block(block.mask(), static_cast<Position*>(block.edit_values(0)),
                 static_cast<const Velocity*>(block.values(1)));
    });
  });
}

const Registration dynamic_blocks_scenario([](Catalog& catalog) {
  catalog.scenarios.push_back(
      {"dynamic-blocks", "moving entities a block at a time, by a query of run-time types"});
  catalog.entries.push_back({"dynamic-blocks", "inlay", dynamic_blocks});
  catalog.entries.push_back({"dynamic-blocks", "typed", typed_blocks});
  catalog.targets.push_back({"dynamic-blocks", Goal::within, 1.25, {"typed"}});
});

}  // namespace
}  // namespace bench
