#pragma once

#include <inlay/core/detail/config.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>

namespace inlay::detail {

/// A list of trivial values that stays on the stack while it is short. A search collects its
/// results in one, so that any number of searches can run at once, or inside each other.
template <class T, std::size_t InlineCapacity>
class SmallBuffer {
 public:
  SmallBuffer() noexcept {}  // NOLINT(modernize-use-equals-default): nothing is zeroed
  SmallBuffer(const SmallBuffer&) = delete;
  SmallBuffer& operator=(const SmallBuffer&) = delete;
  ~SmallBuffer() = default;

  [[nodiscard]] T* begin() const noexcept { return begin_; }
  [[nodiscard]] T* end() const noexcept { return end_; }
  [[nodiscard]] std::size_t size() const noexcept {
    return static_cast<std::size_t>(end_ - begin_);
  }

  /// Returns the end, after which `count` values may be written. `end_at` then keeps some.
  INLAY_INLINE T* room_for(std::size_t count) {
    if (!INLAY_LIKELY(count <= static_cast<std::size_t>(limit_ - end_))) grow(size() + count);
    return end_;
  }

  INLAY_INLINE void end_at(T* end) noexcept { end_ = end; }

  INLAY_INLINE void push_back(T value) {
    *room_for(1) = value;
    ++end_;
  }

 private:
  INLAY_NOINLINE void grow(std::size_t needed) {
    const std::size_t capacity = (std::max)(needed, 2 * static_cast<std::size_t>(limit_ - begin_));
    std::unique_ptr<T[]> larger(new T[capacity]);
    end_ = std::copy(begin_, end_, larger.get());
    heap_ = std::move(larger);
    begin_ = heap_.get();
    limit_ = begin_ + capacity;
  }

  T inline_[InlineCapacity];
  T* begin_ = inline_;
  T* end_ = inline_;
  T* limit_ = inline_ + InlineCapacity;
  std::unique_ptr<T[]> heap_;
};

}  // namespace inlay::detail
