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

template <class World>
void ask_if_empty(Trial& trial) {
  World world;
  populate(world, trial.entities());
  const auto query = world.template query<const Position, const Velocity>();
  std::uint64_t occupied = 0;
  time_passes(trial, brief_calls, 1, [&] { occupied += query.empty() ? 0U : 1U; });
  trial.check(occupied);
}

/// The world needs `optional_query()`, for a Position, a Velocity and a pointer to a Status.
template <class World>
void iterate_optional(Trial& trial) {
  World world;
  const Handles<World> handles = populate(world, trial.entities());
  for (const std::uint32_t index : pick(handles.size() / 10, handles.size())) {
    world.add(handles[index], status_of(index));
  }
  auto query = world.optional_query();
  time_passes(trial, trial.passes(), handles.size(), [&] {
    query.each([](Position& position, const Velocity& velocity, const Status* status) {
      const float seconds = status != nullptr ? status->speed * tick_seconds : tick_seconds;
      position.x += velocity.x * seconds;
      position.y += velocity.y * seconds;
    });
  });
  check_movers(trial, world, handles);
}

template <class World>
void iterate_bulky(Trial& trial) {
  World world;
  Handles<World> handles;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    handles.push_back(world.spawn(position_of(id), floats_of<Bulky>(id)));
  }
  auto query = world.template query<const Position, Bulky>();
  time_passes(trial, trial.passes(), handles.size(), [&] {
    query.each([](const Position& position, Bulky& bulky) {
      bulky.values[0] += position.x * bulky.values[1];
    });
  });
  check_present<Bulky>(trial, world, handles);
}

}  // namespace bench::everyday
