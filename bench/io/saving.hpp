// A side's world has spawn(position, velocity), get<T>(handle), size(), and for each format a
// function that saves it and loads that into another.
#pragma once

#include <memory>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench {

/// Times `copy(from, to)`, into a new world each time.
template <class World, class Copy>
void time_round_trips(Trial& trial, Copy copy) {
  World world;
  const Handles<World> handles = populate(world, trial.entities());
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    const auto loaded = std::make_unique<World>();
    trial.time([&] { copy(world, *loaded); });
    trial.end_sample(handles.size());
    if (sample == 0) check_movers(trial, *loaded, handles);
  }
}

}  // namespace bench
