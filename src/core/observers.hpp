// Running observers. Each change in progress leaves a notice that says which of its observers have
// run, so that none runs twice or is missed, whatever they do to the world.
#pragma once

#include <inlay/core/world.hpp>

#include <memory>
#include <span>
#include <vector>

#include "core/column.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {

struct Listener {
  /// Counts from 1, in the order registered.
  std::uint64_t order = 0;
  Function<void(World&, Entity)> callback;
  Listeners* list = nullptr;
  Column* column = nullptr;
  bool connected = true;
};

struct Dispatch {
  Entity entity;
  /// Null for a spawn, a destroy or a reset.
  Column* column = nullptr;
  ObserverEvent observer_event{};
  /// The observers that are left have orders above `passed`, up to `newest`.
  std::uint64_t passed = 0;
  std::uint64_t newest = 0;
  /// Its value or entity has gone.
  bool cancelled = false;
};

struct Observers {
  /// In the order registered.
  std::vector<std::unique_ptr<Listener>> all;
  Listeners on_spawn;
  Listeners on_destroy;
  Listeners on_reset;
  std::uint64_t registered = 0;
  std::vector<Dispatch> dispatches;
  /// How many calls are running observers. Disconnected ones are deleted when it is zero.
  std::uint32_t depth = 0;
  bool has_disconnected = false;
  /// The world is being destroyed.
  bool silenced = false;
};

void announce_spawns(State& state, std::span<ColumnHead* const> columns,
                     std::span<const Entity> born);
void announce_add(State& state, Entity entity, Column& column);
void announce_reset(State& state, bool same_entities);

/// Whether a removal, or with no column a destroy, has begun to run its observers.
bool is_leaving(const State& state, Entity entity, const Column* column) noexcept;

/// Runs what is left of a value's on_remove observers. Returns whether the value is still there.
bool announce_remove(State& state, Entity entity, Column& column, FirstFailure& failure);

/// Runs on_destroy and, for all that the entity has or gains meanwhile, on_remove.
void announce_destroy(State& state, Entity entity, FirstFailure& failure);

/// Stops the observers of a value that is going or, with no column, of a whole entity.
void cancel_dispatches(State& state, Entity entity, Column* column) noexcept;

void disconnect_all(State& state) noexcept;

}  // namespace inlay::detail
