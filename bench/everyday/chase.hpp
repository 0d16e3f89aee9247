#pragma once

#include "everyday/scene.hpp"

// Each entity steers towards another, chosen at random.

namespace bench::everyday {

inline constexpr auto steer = [](Velocity& velocity, const Position& target) {
  velocity.x += target.x * tick_seconds;
  velocity.y += target.y * tick_seconds;
};

/// `aim(source, target)` links two entities, and `pass()` steers them all.
template <class World, class Link, class Pass>
void time_chase(Trial& trial, World& world, Link aim, Pass pass) {
  const Handles<World> handles = populate(world, trial.entities());
  const Handles<World> targets = gather(handles, pick(handles.size(), handles.size()));
  for (std::size_t i = 0; i < handles.size(); ++i) aim(handles[i], targets[i]);
  time_passes(trial, trial.passes(), handles.size(), pass);
  check_movers(trial, world, handles);
}

/// The target is a handle in a component. That is also how flecs does it best, since a
/// relationship would give each target's sources a table of their own.
template <class World>
void chase_by_handle(Trial& trial) {
  using Target = Aim<typename World::Handle>;
  World world;
  auto query = world.template query<Velocity, const Target>();
  time_chase(
      trial, world, [&](auto source, auto target) { world.add(source, Target{target}); },
      [&] {
        query.each([&](Velocity& velocity, const Target& aim) {
          steer(velocity, world.template get<Position>(aim.target));
        });
      });
}

}  // namespace bench::everyday
