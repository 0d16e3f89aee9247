#pragma once

#include <inlay/core/world.hpp>

#include <memory>
#include <vector>

namespace inlay {

/// The net difference between two moments. Each list is in index order, and covers disabled
/// entities too. No entity is in two lists, but a load without `keep_transients` replaces every
/// entity, and a new one may have the handle of an old one. So apply `removed` before `added`.
struct Changes {
  std::vector<Entity> added;
  /// Those whose value was set, touched or handed out mutable. After a restore, it also holds their
  /// neighbours in each block that differed.
  std::vector<Entity> changed;
  /// These handles may be dead.
  std::vector<Entity> removed;
};

namespace detail {

class ErasedTracker {
 public:
  ErasedTracker(World& world, const TypeInfo& type);
  ErasedTracker(ErasedTracker&& other) noexcept;
  ErasedTracker& operator=(ErasedTracker&& other) noexcept;
  ~ErasedTracker();

  const Changes& update();

 private:
  class Record;
  std::unique_ptr<Record> record_;
};

}  // namespace detail

/// Tells a renderer, or anything else that mirrors a world, what happened to one type of component.
/// It is outside the world's state, so it changes no snapshot or result, and it stays right across
/// restore and load. It follows a world that is moved, and may outlive it.
///
///     inlay::Tracker<Position> tracker(world);
///     // Once a frame:
///     const inlay::Changes& changes = tracker.update();
///     for (inlay::Entity entity : changes.removed) sprites.erase(entity);
///     for (inlay::Entity entity : changes.added) sprites[entity] = world.get<Position>(entity);
///     for (inlay::Entity entity : changes.changed) sprites[entity] = world.get<Position>(entity);
template <class T>
class Tracker {
 public:
  explicit Tracker(World& world) : erased_(world, detail::type_info<T>) {}

  /// What has happened since the last call. To the first, every T is added. The lists are good
  /// until the next call. The cost follows the blocks that changed. Throws inside a loop, and
  /// beside other systems.
  [[nodiscard]] const Changes& update() { return erased_.update(); }

 private:
  detail::ErasedTracker erased_;
};

}  // namespace inlay
