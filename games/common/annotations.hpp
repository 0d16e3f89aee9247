// What a game keeps only so that the inspector can explain it: the names of its players, and the
// causes of events that lie many ticks apart. No rule depends on them.
#pragma once

#include <inlay/schedule.hpp>

#include <string>

namespace demo {

/// A resource that every new game has. Annotations are part of a world's hash, so the functions
/// below leave a world without it alone, and a recording that was made without them still replays.
struct Annotated {};

/// A component: the cause of the events that its entity goes on to send, as a shot is of its
/// bullet's damage.
struct Cause {
  inlay::EventId event;
};

/// Null if the entity has no Cause, as when the inspector spawned it.
[[nodiscard]] inline inlay::EventId event_of(const Cause* cause) {
  return cause ? cause->event : inlay::EventId{};
}

inline void set_cause(inlay::World& world, inlay::Entity entity, inlay::EventId event) {
  if (world.has_resource<Annotated>()) world.set(entity, Cause{event});
}

/// Names the entity "player 1", "player 2" and so on.
inline void name_player(inlay::World& world, inlay::Entity entity, std::size_t number) {
  if (world.has_resource<Annotated>()) world.set_name(entity, "player " + std::to_string(number));
}

/// Sends an event that no system reads, to begin or end a chain of causes.
template <class Event>
inlay::EventId report(inlay::World& world, Event event, inlay::EventId cause = {}) {
  return world.has_resource<Annotated>() ? world.send(std::move(event), cause) : inlay::EventId{};
}

}  // namespace demo
