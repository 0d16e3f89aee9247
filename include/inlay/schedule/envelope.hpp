#pragma once

#include <compare>
#include <cstdint>

namespace inlay {

class World;

/// No two events of one history share one, even across machines. After a restore or a load, the ids
/// that were undone are given out again. The default is null.
struct EventId {
  /// The world that sent the event: see set_origin.
  std::uint32_t origin = 0;
  /// Rises within one origin, with gaps.
  std::uint64_t counter = 0;

  constexpr explicit operator bool() const noexcept { return counter != 0; }
  friend constexpr auto operator<=>(const EventId&, const EventId&) noexcept = default;
};

/// What is known about an event beside its value.
struct Envelope {
  EventId id;
  /// The event that led to this one, or null.
  EventId cause;
  /// Time::tick when it was sent.
  std::uint64_t tick = 0;
  /// Zero for this machine. Only the net module and Inputs::send_from set anything else.
  std::uint32_t sender = 0;

  friend constexpr bool operator==(const Envelope&, const Envelope&) noexcept = default;
};

/// Sets the origin of the ids that this world gives from now on, which starts as 0. Worlds that
/// exchange events each need their own. Worlds that run one simulation keep the same. A Client
/// sets its own world's, and a Server's world should stay at 0.
void set_origin(World& world, std::uint32_t origin);

}  // namespace inlay
