#pragma once

#include <algorithm>
#include <bit>

#include "core/choices.hpp"
#include "core/scene.hpp"
#include "harness/heap.hpp"

// Scenarios that time one call for each entity, and the memory that entities take.

namespace bench {

/// A new world whose game has made its query, so a side that indexes matches pays to keep them.
template <class World>
struct Game {
  World world;
  decltype(world.template query<Position, const Velocity>()) movers =
      world.template query<Position, const Velocity>();
};

/// Times `fill(world, handles)` in a new world for each sample.
template <class World, class Fill>
void time_filling(Trial& trial, std::size_t samples, Fill fill) {
  Handles<World> handles(trial.entities());
  for (std::size_t sample = 0; sample < samples; ++sample) {
    Game<World> game;
    trial.time([&] { fill(game.world, handles); });
    trial.end_sample(trial.entities());
    if (sample + 1 == samples) check_movers(trial, game.world, handles);
  }
}

template <class World>
void spawn_each(Trial& trial, std::size_t samples) {
  time_filling<World>(trial, samples,
                      [](World& world, Handles<World>& handles) { spawn_movers(world, handles); });
}

template <class World>
void spawn_piecemeal(Trial& trial) {
  time_filling<World>(trial, trial.samples(), [](World& world, Handles<World>& handles) {
    std::uint32_t id = 0;
    for (auto& handle : handles) {
      handle = world.spawn();
      world.add(handle, position_of(id));
      world.add(handle, velocity_of(id));
      ++id;
    }
  });
}

template <class World>
void spawn_bulk(Trial& trial) {
  time_filling<World>(trial, trial.samples(), [](World& world, Handles<World>& handles) {
    const std::size_t count = std::exchange(handles, {}).size();
    handles = world.spawn_many(count, position_of(1), velocity_of(1));
  });
}

template <class World>
void destroy_randomly(Trial& trial) {
  const Indices order = pick(trial.entities(), trial.entities());
  // Filling the world has already touched its memory, so no sample is spent on warming up.
  for (std::size_t sample = 1; sample < trial.samples(); ++sample) {
    Game<World> game;
    const Handles<World> doomed = gather(populate(game.world, trial.entities()), order);
    trial.check(game.world.size());
    trial.time([&] {
      for (const auto handle : doomed) game.world.destroy(handle);
    });
    trial.end_sample(doomed.size());
    trial.check(game.world.size());
  }
}

/// Reads each entity's Position, and returns a sum that depends on all of them.
template <class World>
std::uint64_t look_up(World& world, const Handles<World>& handles) {
  std::uint64_t sum = 0;
  for (const auto handle : handles) {
    sum += std::bit_cast<std::uint64_t>(world.template get<Position>(handle));
  }
  return sum;
}

template <class World>
void get_randomly(Trial& trial) {
  Game<World> game;
  const std::size_t count = std::min<std::size_t>(trial.entities(), 2'000'000);
  const Handles<World> wanted =
      gather(populate(game.world, trial.entities()), pick(count, trial.entities()));
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) {
      trial.time([&] { trial.check(look_up(game.world, wanted)); });
    }
    trial.end_sample(trial.passes() * count);
  }
}

/// Times giving each entity a Status, and then taking it from each.
template <class World>
void time_adding_and_removing(Trial& trial, World& world, const Handles<World>& handles) {
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      std::uint32_t id = 0;
      for (const auto handle : handles) world.add(handle, status_of(id++));
    });
    if (sample == 0) check_statuses(trial, world, handles);
    trial.time([&] {
      for (const auto handle : handles) world.template remove<Status>(handle);
    });
    trial.end_sample(handles.size());
  }
  check_statuses(trial, world, handles);
}

template <class World>
void add_then_remove(Trial& trial) {
  World world;
  [[maybe_unused]] const auto affected =
      world.template query<Position, const Velocity, const Status>();
  const Handles<World> handles = populate(world, trial.entities());
  time_adding_and_removing(trial, world, handles);
  check_movers(trial, world, handles);
}

template <class World>
void weigh(Trial& trial) {
  Handles<World> handles(trial.entities());
  Game<World> game;
  const std::size_t before = heap_bytes();
  spawn_movers(game.world, handles);
  trial.record(static_cast<double>(heap_bytes() - before) / static_cast<double>(handles.size()));
  check_movers(trial, game.world, handles);
}

}  // namespace bench
