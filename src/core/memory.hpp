// How a world uses the memory resource of WorldOptions, apart from its pools.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <memory_resource>
#include <type_traits>

namespace inlay::detail {

using MemoryResource = std::pmr::memory_resource;

/// A list that only grows. A std::pmr::vector would move its items one by one, which slows
/// spawning, and could not let go of its memory resource.
template <class T>
class RecordList {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  explicit RecordList(MemoryResource& memory) noexcept : memory_(memory) {}
  RecordList(const RecordList&) = delete;
  RecordList& operator=(const RecordList&) = delete;
  ~RecordList() { release(); }

  [[nodiscard]] T* begin() const noexcept { return items_; }
  [[nodiscard]] T* end() const noexcept { return items_ + size_; }

  // These two return where the items are now.

  T* grow_to(std::size_t size) {
    if (size <= size_) return items_;
    if (size > capacity_) reallocate(std::max(size, 2 * size_));
    std::uninitialized_value_construct(end(), items_ + size);
    size_ = size;
    return items_;
  }

  T* shrink_to_fit() {
    if (size_ != capacity_) reallocate(size_);
    return items_;
  }

  void release() noexcept {
    if (items_ != nullptr) memory_.deallocate(items_, capacity_ * sizeof(T), alignof(T));
    items_ = nullptr;
    size_ = capacity_ = 0;
  }

 private:
  void reallocate(std::size_t capacity) {
    void* const items = memory_.allocate(capacity * sizeof(T), alignof(T));
    if (items_ != nullptr) {
      std::memcpy(items, items_, size_ * sizeof(T));
      memory_.deallocate(items_, capacity_ * sizeof(T), alignof(T));
    }
    items_ = static_cast<T*>(items);
    capacity_ = capacity;
  }

  MemoryResource& memory_;
  T* items_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace inlay::detail
