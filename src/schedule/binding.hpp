// Ties a schedule's systems to a world: their cursors, marks, timers and ranges of ids.
#pragma once

#include "core/state.hpp"
#include "schedule/internal/state.hpp"
#include "schedule/order.hpp"

namespace inlay::detail {

/// Finds or makes what each system keeps in the world, and drops what removed ones kept. Doing it
/// again changes nothing. `prefix` starts the key of each system.
void bind_systems(State& state, const Roster& roster, const std::vector<Stage>& stages,
                  std::string_view prefix);

/// Drops all that the systems with this prefix keep in the world.
void unbind_systems(State& state, std::string_view prefix);

/// Does, before the world is shared, whatever a batch's systems need that changes it.
void prepare(State& state, const Batch& batch);

/// Stores how far a system has read. It touches only what the system's own parameters cover.
void conclude(SystemRecord& system);

}  // namespace inlay::detail
