#pragma once

#include <inlay/core/world.hpp>

namespace inlay::detail {

/// How a long-lived object, such as a Timeline or a Server, refers to its world. It follows the
/// world when that is moved, and says so when it is gone.
class WorldRef {
 public:
  WorldRef() noexcept = default;
  /// `user` is a literal that starts the error message.
  WorldRef(const World& world, const char* user) noexcept
      : storage_(Internals::storage(world)), user_(user) {}

  /// Null once the world is gone.
  [[nodiscard]] World* get() const noexcept { return storage_->owner; }

  /// Each throws once the world is gone.
  World& operator*() const {
    if (!INLAY_LIKELY(get() != nullptr)) fail_gone();
    return *get();
  }
  World* operator->() const { return &**this; }

 private:
  [[noreturn]] void fail_gone() const;

  StorageRef storage_;
  const char* user_ = "";
};

}  // namespace inlay::detail
