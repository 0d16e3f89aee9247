#pragma once

#include "core/iteration.hpp"
#include "everyday/scene.hpp"

// Scenarios that time one query.

namespace bench::everyday {

/// How many calls make a sample of a query that returns at once.
inline constexpr std::size_t brief_calls = 2000;

template <class World>
void iterate_last_tenth(Trial& trial) {
  World world;
  const Handles<World> handles = populate(world, trial.entities());
  const std::size_t survivors = handles.size() / 10;
  for (const std::uint32_t index : pick(handles.size() - survivors, handles.size())) {
    world.destroy(handles[index]);
  }
  time_move(trial, world, survivors);
}

/// One entity has had the Status, so the world knows the type.
template <class World>
void iterate_nothing(Trial& trial) {
  World world;
  const Handles<World> handles = populate(world, trial.entities());
  world.add(handles.back(), status_of(0));
  world.template remove<Status>(handles.back());
  auto query = world.template query<Position, const Velocity, const Status>();
  time_passes(trial, brief_calls, 1, [&] {
    query.each([](Position& position, const Velocity& velocity, const Status& status) {
      position.x += velocity.x * status.speed;
    });
  });
  check_movers(trial, world, handles);
}

}  // namespace bench::everyday
