#pragma once

#include <algorithm>

#include "core/choices.hpp"
#include "core/scene.hpp"

// Scenarios that time a query over a world that stands still.

namespace bench {

/// True for plain arrays, which hold just the entities that match, as no query could do better.
template <class World>
inline constexpr bool holds_only_matches = false;

template <class Query, class System>
void time_query(Trial& trial, Query query, System system, std::size_t matches) {
  // A query with few matches needs more passes to outlast the clock's own cost.
  const std::size_t passes =
      trial.passes() * std::min<std::size_t>(trial.entities() / matches, 100);
  for (std::size_t sample = 0; sample < 2 * trial.samples(); ++sample) {
    trial.time([&] {
      for (std::size_t pass = 0; pass < passes; ++pass) {
        query.each(system);
        end_pass();
      }
    });
    trial.end_sample(passes * matches);
  }
  query.each([&](const Position& position, const Velocity& velocity, const auto&... others) {
    trial.check(position, velocity, others...);
  });
}

template <class World>
void time_move(Trial& trial, World& world, std::size_t matches) {
  time_query(trial, world.template query<Position, const Velocity>(), move, matches);
}

template <class World>
void iterate_dense(Trial& trial) {
  World world;
  populate(world, trial.entities());
  time_move(trial, world, trial.entities());
}

/// Times a query whose third term was added to a random `matches` of the entities.
template <class World>
void iterate_some(Trial& trial, std::size_t matches) {
  World world;
  const std::vector<bool> chosen = pick_flags(matches, trial.entities());
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    if (!chosen[id] && holds_only_matches<World>) continue;
    const auto handle = world.spawn(position_of(id), velocity_of(id));
    if (chosen[id]) world.add(handle, status_of(id));
  }
  const auto hurry = [](Position& position, const Velocity& velocity, const Status& status) {
    position.x += velocity.x * status.speed;
    position.y += velocity.y * status.speed;
  };
  time_query(trial, world.template query<Position, const Velocity, const Status>(), hurry, matches);
}

template <class World>
void iterate_piecemeal(Trial& trial) {
  World world;
  const std::size_t matches = trial.entities() * 3 / 4;
  const std::vector<bool> moves = pick_flags(matches, trial.entities());
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    if (!moves[id] && holds_only_matches<World>) continue;
    const auto handle = world.spawn();
    world.add(handle, position_of(id));
    if (moves[id]) world.add(handle, velocity_of(id));
  }
  time_move(trial, world, matches);
}

template <class World>
void iterate_kinds(Trial& trial) {
  World world;
  for (std::uint32_t id = 0; id < trial.entities(); ++id) {
    world.spawn_tagged(id % (1U << tag_count), position_of(id), velocity_of(id));
  }
  time_move(trial, world, trial.entities());
}

}  // namespace bench
