// Running observers.
//
// An observer may change the world, and so set off others, even for the change that is running it:
// an on_remove may destroy the entity, which must then run the rest of that on_remove list and not
// start it again. So each change in progress has a Dispatch on a stack, which records how far down
// its list of observers it has come. Whichever call gets there first continues from that record,
// and so no observer runs twice or is missed.
#pragma once

#include <inlay/core/world.hpp>

#include <memory>
#include <span>
#include <unordered_set>
#include <vector>

#include "support/attempt.hpp"

namespace inlay::detail {

struct ObserverRecord;
struct State;

/// In the order registered.
using ObserverList = std::vector<ObserverRecord*>;

/// One observer, and the list that it is in.
struct ObserverRecord {
  /// Counts from 1, in the order registered.
  std::uint64_t order = 0;
  Function<void(World&, Entity)> callback;
  ObserverList* list = nullptr;
  Column* column = nullptr;
  /// Set for an on_drop, which is listed with the on_remove observers.
  MoveValue move_dropped = nullptr;
  bool connected = true;
};

/// A transient value that a restore or a load has taken from its entity, and moved to a place of
/// its own for on_drop to see.
struct DroppedValue {
  Column* column = nullptr;
  Entity entity;
  /// That of the type's first on_drop.
  std::uint64_t order = 0;
  void* value = nullptr;
};

/// The observers of one type.
struct ColumnObservers {
  ObserverList on_add;
  ObserverList on_remove;
  ObserverList on_change;
  /// How many bulk spawns have yet to run on_add, and the entities that lost the type meanwhile.
  std::uint32_t bulk_spawns = 0;
  std::unordered_set<Entity> lost_in_bulk;

  [[nodiscard]] bool any() const noexcept {
    return !on_add.empty() || !on_remove.empty() || !on_change.empty();
  }

  /// Null if the type has none.
  [[nodiscard]] const ObserverRecord* first_on_drop() const noexcept;
};

/// A change whose observers are being run.
struct Dispatch {
  Entity entity;
  /// Null for a spawn, a destroy or a reset.
  Column* column = nullptr;
  /// While any dispatch exists, a list only grows, so positions in it stay good.
  const ObserverList* list = nullptr;
  /// The next one down the stack.
  Dispatch* outer = nullptr;
  /// Observers that are registered later, with higher orders, wait for the next change.
  std::uint64_t newest = 0;
  /// The position after the last observer that was started, or zero if none was.
  std::uint32_t next = 0;
  /// It is for a removal or a destroy.
  bool departure = false;
  /// Its value or entity has gone.
  bool cancelled = false;
};

/// The observers of one world.
struct Observers {
  /// In the order registered.
  std::vector<std::unique_ptr<ObserverRecord>> all;
  ObserverList on_spawn;
  ObserverList on_destroy;
  ObserverList on_reset;
  std::uint64_t registered = 0;
  /// The top of the stack of dispatches.
  Dispatch* innermost = nullptr;
  /// For spawns and destroys, which need any number of dispatches. The first `pooled` are in use.
  std::vector<std::unique_ptr<Dispatch>> pool;
  std::size_t pooled = 0;
  /// How many calls are running observers. Disconnected ones are deleted when it is zero.
  std::uint32_t depth = 0;
  bool has_disconnected = false;
  /// The world is being destroyed.
  bool silenced = false;
  /// For the next announce_reset.
  std::vector<DroppedValue> dropped;
  /// For the on_drop that is about to be called, and for the on_reset observers that are running.
  const void* next_dropped = nullptr;
  ResetCause reset_cause = ResetCause::restore;
};

void announce_spawns(State& state, std::span<ColumnHead* const> columns,
                     std::span<const Entity> born);
/// Runs the lifecycle hooks, on_drop and on_reset, and destroys the dropped values.
void announce_reset(State& state, ResetCause cause, bool same_entities);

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
