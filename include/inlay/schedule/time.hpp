#pragma once

#include <cstdint>

namespace inlay {

class World;

/// The resource that Schedule::run keeps.
struct Time {
  /// The seconds that this tick stands for.
  float dt = 0;
  /// How many ticks have ended, so the first sees 0.
  std::uint64_t tick = 0;
  /// The sum of their `dt`.
  double elapsed = 0;
};

namespace detail {
/// Time::tick, or zero if the world has no Time.
std::uint64_t tick_of(const World& world);
}  // namespace detail

}  // namespace inlay
