#pragma once

#include "everyday/scene.hpp"
#include "harness/heap.hpp"

// Eight interleaved sorts of entity, each spawned empty and then filled. All have a Position and a
// Health, and six have a Velocity. Sort N has Part<N>, and the first four have a second part.

namespace bench::everyday {

inline constexpr int sort_count = 8;

template <int Sort>
using SecondPart = Part<11 - Sort>;

template <class World>
typename World::Handle spawn_sorted(World& world, std::uint32_t id) {
  const auto handle = world.spawn();
  const int sort = static_cast<int>(id % sort_count);
  world.add(handle, position_of(id));
  world.add(handle, Health{100});
  if (sort < 6) world.add(handle, velocity_of(id));
  for_each_number<sort_count>([&]<int Sort>() {
    if (sort != Sort) return;
    world.add(handle, floats_of<Part<Sort>>(id));
    if constexpr (Sort < 4) world.add(handle, floats_of<SecondPart<Sort>>(id));
  });
  return handle;
}

template <class World>
void fill_with_sorts(World& world, Handles<World>& handles) {
  std::uint32_t id = 0;
  for (auto& handle : handles) handle = spawn_sorted(world, id++);
}

/// Adds nine systems: one for each sort, and one for all that move.
template <class Systems>
void add_sort_systems(Systems& systems) {
  systems.template add<Position, const Velocity>(move);
  for_each_number<sort_count>([&]<int Sort>() {
    if constexpr (Sort < 4) {
      systems.template add<Health, Part<Sort>, const SecondPart<Sort>>(
          [](Health& health, Part<Sort>& first, const SecondPart<Sort>& second) {
            first.values.front() += second.values.back() * tick_seconds;
            health.points += first.values.front();
          });
    } else {
      systems.template add<const Position, Part<Sort>>(
          [](const Position& position, Part<Sort>& part) {
            part.values.front() += position.x * part.values.back();
          });
    }
  });
}

template <class World>
void check_sorts(Trial& trial, World& world, const Handles<World>& handles) {
  check_present<Position, Health, Part<0>, Part<1>, Part<2>, Part<3>, Part<4>, Part<5>, Part<6>,
                Part<7>>(trial, world, handles);
}

template <class World>
void iterate_sorts(Trial& trial) {
  Handles<World> handles(trial.entities());
  World world;
  SystemList systems(world);
  add_sort_systems(systems);
  fill_with_sorts(world, handles);
  time_passes(trial, trial.passes(), handles.size(), [&] { systems.run(); });
  check_sorts(trial, world, handles);
}

template <class World>
void weigh_sorts(Trial& trial) {
  Handles<World> handles(trial.entities());
  World world;
  SystemList systems(world);
  add_sort_systems(systems);
  const std::size_t before = heap_bytes();
  fill_with_sorts(world, handles);
  // Whatever a side keeps to speed up its loops counts too.
  for (int pass = 0; pass < 10; ++pass) systems.run();
  trial.record(static_cast<double>(heap_bytes() - before) / static_cast<double>(handles.size()));
  check_sorts(trial, world, handles);
}

/// A world of 300 entities with sixty systems. Each tick replaces the oldest entity.
template <class World, class Systems = SystemList<World>>
void play_small_game(Trial& trial) {
  Handles<World> handles(300);
  World world;
  Systems systems(world);
  for (int copy = 0; copy < 6; ++copy) {
    add_sort_systems(systems);
    systems.template add<Health>([](Health& health) { health.points *= 0.5F; });
  }
  fill_with_sorts(world, handles);
  auto id = static_cast<std::uint32_t>(handles.size());
  time_passes(trial, trial.passes(), 1, [&] {
    auto& oldest = handles[id % handles.size()];
    world.destroy(oldest);
    oldest = spawn_sorted(world, id++);
    systems.run();
  });
  check_sorts(trial, world, handles);
}

}  // namespace bench::everyday
