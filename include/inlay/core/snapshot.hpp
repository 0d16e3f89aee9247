#pragma once

#include <utility>

namespace inlay {
namespace detail {
struct Internals;
struct WorldImage;
}  // namespace detail

/// A world's state at one moment, made by World::snapshot and brought back by World::restore.
///
/// It never changes, so a copy shares everything and is cheap. It may outlive its world, be
/// restored into another world, and be copied, restored or destroyed on another thread.
class Snapshot {
 public:
  /// Holds nothing, and restore refuses it.
  Snapshot() noexcept = default;
  Snapshot(const Snapshot& other) noexcept;
  Snapshot(Snapshot&& other) noexcept : image_(std::exchange(other.image_, nullptr)) {}
  Snapshot& operator=(Snapshot other) noexcept {
    std::swap(image_, other.image_);
    return *this;
  }
  ~Snapshot();

  /// Whether it holds a state.
  explicit operator bool() const noexcept { return image_ != nullptr; }

 private:
  friend class World;
  friend struct detail::Internals;
  detail::WorldImage* image_ = nullptr;
};

}  // namespace inlay
