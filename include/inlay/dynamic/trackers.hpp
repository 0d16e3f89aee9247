// What has changed since a reader last asked. A tracker is outside the world's state, so it changes
// no snapshot or result, and it stays right across restore and load. It follows a world that is
// moved, and may outlive it. Updating one throws inside a loop, and beside other systems.
#pragma once

#include <inlay/reflect/type.hpp>
#include <inlay/schedule/tracker.hpp>

#include <utility>

namespace inlay::dynamic {

/// inlay::Tracker for a run-time type, or for what else a mirror of a world needs.
///
///     dynamic::Tracker tracker(world, health);
///     for (const Entity entity : tracker.update().changed) ...
///
/// A load may replace every entity, and then all that existed is `removed` and all that exists is
/// `added`. A restore keeps handles, so it shows as ordinary changes.
class Tracker {
 public:
  /// For a relation it lists sources: one is `added` with its first link, `removed` with its last,
  /// and `changed` when its links may differ.
  Tracker(World& world, const Type& type);

  /// Spawned entities are `added`, destroyed ones are `removed`, and none is `changed`.
  [[nodiscard]] static Tracker entities(World& world);

  /// Tracks World::name as if it were a component.
  [[nodiscard]] static Tracker names(World& world);

  /// Lists children: one is `added` when it gains a parent, `removed` when it no longer has one,
  /// and `changed` when its parent or a neighbour among its siblings may differ.
  [[nodiscard]] static Tracker hierarchy(World& world);

  /// What has happened since the last call. To the first, everything is added. The lists are good
  /// until the next call. The cost follows the blocks that changed.
  [[nodiscard]] const Changes& update();

 private:
  using Update = detail::Function<const Changes&()>;
  explicit Tracker(Update update) noexcept : update_(std::move(update)) {}

  Update update_;
};

enum class ResourceChange : unsigned char {
  none,
  added,
  /// It was set or handed out mutable, or a restore or a load may have changed it.
  changed,
  removed,
};

/// The same for one resource. It must not outlive its schema.
class ResourceTracker {
 public:
  ResourceTracker(const World& world, const Type& type);

  /// The net difference since the last call. To the first, a resource that exists is added.
  [[nodiscard]] ResourceChange update();

 private:
  detail::Function<ResourceChange()> update_;
};

}  // namespace inlay::dynamic
