// Connects a schedule's systems to the state that they keep in a world: event cursors, change
// marks, timers, Locals and ranges of event ids.
//
// The world keeps that state under each system's key, so snapshots hold it and any schedule with
// the same names can carry on from it. A system caches pointers to it, and is bound again after a
// change to the schedule, a restore, a load, or a run on another world.
#pragma once

#include "core/state.hpp"
#include "schedule/internal/state.hpp"
#include "schedule/order.hpp"

namespace inlay::detail {

/// Finds or makes what each system keeps in the world, and drops what removed ones kept. Doing it
/// again changes nothing.
void bind_systems(State& state, const SystemRegistry& registry, const std::vector<Stage>& stages,
                  const ScheduleOptions& options);

/// Drops all that the systems of a schedule with this name keep in the world.
void unbind_systems(State& state, const std::string& schedule);

/// Does, on one thread, all that a batch's systems need that could allocate or touch shared state:
/// it decides which are due, reserves their event ids, gathers their notices, and opens their marks
/// and Locals.
void prepare_batch(State& state, const Batch& batch);
/// The part of that which concerns one system's events.
void prepare_channels(World& world, SystemRecord& system, std::uint64_t tick);

/// After prepare_channels, counts all the system's events as read. Returns whether any was unread.
bool skip_events(SystemRecord& system);

/// After a system has run, stores how far it has read and sets its change marks. It writes only
/// what belongs to that system, so others may still be running.
void save_progress(SystemRecord& system);

}  // namespace inlay::detail
