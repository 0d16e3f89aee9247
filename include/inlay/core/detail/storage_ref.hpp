#pragma once

#include <utility>

namespace inlay::detail {

struct Storage;

/// A counted reference to a world's storage. It keeps the shell alive, though not the contents, so
/// that a query or token that outlives its world can say so instead of reading freed memory.
class StorageRef {
 public:
  StorageRef() noexcept = default;
  explicit StorageRef(Storage& storage) noexcept : storage_(&storage) { retain(); }
  // Moving copies, so that a moved-from query still works.
  StorageRef(const StorageRef& other) noexcept : storage_(other.storage_) { retain(); }
  StorageRef& operator=(StorageRef other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~StorageRef();

  Storage& operator*() const noexcept { return *storage_; }
  Storage* operator->() const noexcept { return storage_; }
  explicit operator bool() const noexcept { return storage_ != nullptr; }

 private:
  void retain() noexcept;

  Storage* storage_ = nullptr;
};

}  // namespace inlay::detail
