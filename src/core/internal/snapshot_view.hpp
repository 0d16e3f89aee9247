#pragma once

#include <inlay/core/snapshot.hpp>
#include <inlay/core/world.hpp>

namespace inlay::detail {

/// A snapshot as a world that can only be read. Unlike World::restore, it runs no constructor or
/// destructor of a user's type: it copies bitwise values, and refers to the others where they lie
/// in the snapshot. So any thread may use one, whatever the types need of their thread.
class SnapshotView {
 public:
  SnapshotView();
  SnapshotView(const SnapshotView&) = delete;
  SnapshotView& operator=(const SnapshotView&) = delete;
  /// Releases the snapshot that it shows.
  ~SnapshotView();

  /// Shows `snapshot`, and leaves in it the one that was shown before, if any. So the caller
  /// decides on which thread that is released. If it throws, neither has changed.
  void exchange(Snapshot& snapshot);

  [[nodiscard]] const World& world() const noexcept { return world_; }

 private:
  World world_;
  Snapshot shown_;
  Snapshot empty_;
};

}  // namespace inlay::detail
