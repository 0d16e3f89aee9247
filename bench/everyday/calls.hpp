#pragma once

#include "core/calls.hpp"
#include "everyday/scene.hpp"

// Scenarios that time calls for each entity.

namespace bench::everyday {

/// Times `spawn(world, id)` for each entity, and then destroying them all in the same order.
/// `text_of(world, handle)` gives the text that an entity got.
template <class World, class Spawn, class TextOf>
void time_lives(Trial& trial, Spawn spawn, TextOf text_of) {
  Game<World> game;
  Handles<World> handles(trial.entities());
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    trial.time([&] {
      std::uint32_t id = 0;
      for (auto& handle : handles) handle = spawn(game.world, id++);
    });
    if (sample == 0) {
      check_movers(trial, game.world, handles);
      for (std::size_t i = 0; i < handles.size(); ++i) {
        trial.check(i, std::hash<std::string_view>{}(text_of(game.world, handles[i])));
      }
    }
    trial.time([&] {
      for (const auto handle : handles) game.world.destroy(handle);
    });
    trial.end_sample(handles.size());
    trial.check(game.world.size());
  }
}

/// Different names, all short enough that a std::string holds one without allocating.
inline std::vector<std::string> short_names(std::size_t count) {
  std::vector<std::string> names(count, "unit");
  for (std::size_t i = 0; i < count; ++i) names[i] += std::to_string(i);
  return names;
}

template <class World>
void live_with_strings(Trial& trial) {
  const std::vector<std::string> names = short_names(trial.entities());
  time_lives<World>(
      trial,
      [&](World& world, std::uint32_t id) {
        return world.spawn(position_of(id), velocity_of(id), Label{names[id]});
      },
      [](World& world, auto handle) -> std::string_view {
        return world.template get<Label>(handle).text;
      });
}

/// The world needs `spawn_named(name, values...)` and `name(handle)`.
template <class World>
void live_with_names(Trial& trial) {
  const std::vector<std::string> names = short_names(trial.entities());
  time_lives<World>(
      trial,
      [&](World& world, std::uint32_t id) {
        return world.spawn_named(names[id], position_of(id), velocity_of(id));
      },
      [](World& world, auto handle) { return world.name(handle); });
}

/// How often the observers have run.
struct Tally {
  std::uint64_t added = 0, removed = 0;
};

/// The world needs `observe<T>(tally)`.
template <class World>
void add_and_remove_observed(Trial& trial) {
  Tally tally;
  World world;
  world.template observe<Status>(tally);
  const Handles<World> handles = populate(world, trial.entities());
  time_adding_and_removing(trial, world, handles);
  trial.check(tally);
}

template <class World>
void edit_and_get(Trial& trial) {
  World world;
  const Handles<World> handles = populate(world, trial.entities());
  time_passes(trial, trial.passes(), handles.size(), [&] {
    for (const auto handle : handles) {
      move(world.template edit<Position>(handle), world.template get<Velocity>(handle));
    }
  });
  check_movers(trial, world, handles);
}

}  // namespace bench::everyday
