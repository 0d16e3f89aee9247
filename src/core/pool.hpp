#pragma once

#include <inlay/core/detail/poison.hpp>

#include <cstddef>
#include <utility>
#include <vector>

#include "core/memory.hpp"

namespace inlay::detail {

/// Items of one size, cut from slabs that never move. A free item's first word links it to the
/// next.
class Pool {
 public:
  Pool() noexcept = default;
  /// If it `poisons`, so is every item until its user says otherwise.
  Pool(MemoryResource& memory, std::size_t size, std::size_t align, bool poisons = false) noexcept;
  Pool(Pool&& other) noexcept { swap(other); }
  Pool& operator=(Pool other) noexcept {
    swap(other);
    return *this;
  }
  ~Pool();

  void* take() {
    void* item = free_;
    if (item != nullptr) {
      if (poisons_) unpoison(item, sizeof(void*));
      free_ = *static_cast<void**>(item);
      if (poisons_) poison(item, sizeof(void*));
    } else {
      if (next_ == end_) add_slab(1);
      item = std::exchange(next_, next_ + size_);
    }
    ++taken_;
    return item;
  }

  void give(void* item) noexcept {
    if (poisons_) unpoison(item, sizeof(void*));
    *static_cast<void**>(item) = std::exchange(free_, item);
    if (poisons_) poison(item, size_);
    --taken_;
  }

  /// Makes sure that `count` more takes allocate nothing.
  void reserve(std::size_t count);

  /// Frees the slabs in which no item is taken.
  void shrink();

  [[nodiscard]] std::size_t bytes() const noexcept { return capacity_ * size_; }

 private:
  struct Slab {
    char* items;
    std::size_t count;
  };

  void add_slab(std::size_t least);
  void free(const Slab& slab) noexcept;
  /// Puts the items that have never been taken on the free list.
  void list_untouched() noexcept;
  void swap(Pool& other) noexcept;

  void* free_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
  std::size_t size_ = 0;
  std::size_t taken_ = 0;
  bool poisons_ = false;
  std::size_t align_ = 0;
  std::size_t capacity_ = 0;
  MemoryResource* memory_ = nullptr;
  std::vector<Slab> slabs_;
};

/// Makes room for `more` items without giving up geometric growth.
template <class T>
void make_room(std::vector<T>& items, std::size_t more) {
  if (items.capacity() - items.size() < more) items.reserve(2 * items.size() + more);
}

}  // namespace inlay::detail
