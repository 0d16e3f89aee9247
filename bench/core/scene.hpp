#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include "harness/trial.hpp"

// The core scenarios are templates over a side's world, a thin class with these members:
//
//   Handle
//   spawn(values...)                    spawn_many(count, values...)
//   spawn_tagged(tags, values...)       also has Tag<N> for each bit N of `tags`
//   destroy(handle)                     size(), the number of entities that have a Position
//   add(handle, value)                  remove<T>(handle)
//   get<T>(handle)                      has<T>(handle)
//   edit<T>(handle)
//   query<Terms...>()                   an object to keep, with each(system)
//
// The last term of a query is always its rarest. These classes are in unnamed namespaces, so that
// each file's copy is optimised for that file's calls.

namespace bench {

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};
struct Health {
  float points;
};
struct Age {
  float seconds;
};
struct Status {
  float damage, speed;
};
/// What sets the frame's four kinds apart.
template <int Kind>
struct Gear {
  float weight, reach;
};
template <int Bit>
struct Tag {};

/// The components that a side's world may hold, apart from tags. A spawn gives its values in this
/// order.
template <class... Ts>
struct Components {
  template <template <class> class Box>
  using Each = std::tuple<Box<Ts>...>;
};

using CoreComponents =
    Components<Position, Velocity, Health, Age, Status, Gear<0>, Gear<1>, Gear<2>, Gear<3>>;

inline constexpr int tag_count = 8;

/// Calls `visit(Tag<N>{})` for each bit N of `tags`.
template <class Visit>
void for_each_tag(unsigned tags, Visit visit) {
  [&]<int... Bit>(std::integer_sequence<int, Bit...>) {
    (((tags >> Bit & 1U) != 0 ? visit(Tag<Bit>{}) : void()), ...);
  }(std::make_integer_sequence<int, tag_count>{});
}

// Values differ between entities, so that the checksum notices a mix-up.
inline Position position_of(std::uint32_t id) {
  return {static_cast<float>(id & 4095U), static_cast<float>(id >> 12U)};
}
inline Velocity velocity_of(std::uint32_t id) { return {static_cast<float>(id & 15U) + 1, -2}; }
inline Status status_of(std::uint32_t id) { return {static_cast<float>(id & 3U) + 1, 0.5F}; }

inline constexpr float tick_seconds = 1.0F / 60;

inline constexpr auto move = [](Position& position, const Velocity& velocity) {
  position.x += velocity.x * tick_seconds;
  position.y += velocity.y * tick_seconds;
};

template <class World>
using Handles = std::vector<typename World::Handle>;

/// Spawns an entity with a Position and a Velocity into each element of `handles`.
template <class World>
void spawn_movers(World& world, Handles<World>& handles) {
  std::uint32_t id = 0;
  for (auto& handle : handles) {
    handle = world.spawn(position_of(id), velocity_of(id));
    ++id;
  }
}

template <class World>
Handles<World> populate(World& world, std::size_t count) {
  Handles<World> handles(count);
  spawn_movers(world, handles);
  return handles;
}

/// Adds each entity's Position and Velocity, and the world's size, to the checksum.
template <class World>
void check_movers(Trial& trial, World& world, const Handles<World>& handles) {
  trial.check(world.size());
  for (std::size_t i = 0; i < handles.size(); ++i) {
    trial.check(i, world.template get<Position>(handles[i]),
                world.template get<Velocity>(handles[i]));
  }
}

/// Adds each Status, with its owner, to the checksum.
template <class World>
void check_statuses(Trial& trial, World& world, const Handles<World>& handles) {
  for (std::size_t i = 0; i < handles.size(); ++i) {
    if (world.template has<Status>(handles[i])) {
      trial.check(i, world.template get<Status>(handles[i]));
    }
  }
}

}  // namespace bench
