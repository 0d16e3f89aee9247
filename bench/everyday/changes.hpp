#pragma once

#include <bit>

#include "everyday/scene.hpp"

// A few entities are edited, and a system then visits only those.

namespace bench::everyday {

inline constexpr auto nudge = [](Position& position) { position.x += 1; };

inline void notice(std::uint64_t& sum, const Position& position) {
  sum += std::bit_cast<std::uint64_t>(position);
}

/// Each pass calls `edit(handle)`, which nudges a Position, for another random 1%. Then
/// `react(sum)` notices each Position that changed since it last ran.
template <class Handle, class Edit, class React>
void time_changes(Trial& trial, const std::vector<Handle>& handles, Edit edit, React react) {
  const std::vector<Handle> ring = gather(handles, pick(handles.size(), handles.size()));
  const std::size_t edits = handles.size() / 100;
  std::size_t next = 0;
  std::uint64_t sum = 0;
  time_passes(trial, 10 * trial.passes(), edits, [&] {
    if (next + edits > ring.size()) next = 0;
    for (const std::size_t end = next + edits; next < end; ++next) edit(ring[next]);
    react(sum);
  });
  trial.check(sum);
}

}  // namespace bench::everyday
