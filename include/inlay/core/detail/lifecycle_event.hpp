#pragma once

#include <cstddef>
#include <string_view>

namespace inlay::detail {

struct TypeInfo;

/// What a world's lifecycle hooks are told.
struct LifecycleEvent {
  enum Kind : unsigned char {
    /// A restore, a load or a redefine is about to begin, and may yet fail.
    world_resetting,
    /// It has succeeded. Every hook hears this, even if an earlier one throws.
    world_reset,
    tick_beginning,
    /// The tick's events are now settled, and those that every reader has seen are dropped.
    tick_ended,
    /// Follows tick_ended. A queue throws if a reader is more than `max_backlog` events behind.
    backlog_checked,
    /// A schedule has dropped the cursors of the readers that it no longer has.
    readers_changed,
    /// World::shrink_to_fit.
    shrinking,
    /// Until rerun_ended, a tick is run a second time, so its events have been sent already.
    rerun_beginning,
    rerun_ended,

    // Resources are not told of the rest.

    /// The tick's systems have run, and its events are still unsettled.
    tick_ending,
    /// A system has had its turn, or its commands have been applied. While any hook asks for this,
    /// systems run one at a time.
    system_finished,
    /// The world was changed in a way that no tick's inputs explain.
    edited,
  };

  Kind kind = world_reset;
  /// For world_reset: false if a handle from before may now name an unrelated entity.
  bool same_entities = true;
  std::size_t max_backlog = 0;
  /// For system_finished. It is empty for whatever came before the first system.
  std::string_view system = {};
  /// For a resource's hook: that resource's type. One hook may serve many types made at run time.
  const TypeInfo* resource = nullptr;
};

}  // namespace inlay::detail
