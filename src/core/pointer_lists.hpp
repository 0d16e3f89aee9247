#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "core/pool.hpp"

namespace inlay::detail {

/// Lists of pointers whose capacity is a power of two. The first word holds that power, and the
/// entries follow it.
class PointerLists {
 public:
  PointerLists() noexcept = default;

  explicit PointerLists(std::size_t highest_power) {
    pools_.reserve(highest_power + 1);
    for (std::size_t power = 0; power <= highest_power; ++power) {
      pools_.emplace_back((1 + (std::size_t{1} << power)) * sizeof(void*), alignof(void*));
    }
  }

  /// A list with room for at least `count` entries, which is not zero.
  void** take(std::uint32_t count) {
    const auto power = static_cast<std::uintptr_t>(std::bit_width(count - 1));
    void* const list = pools_[power].take();
    std::memcpy(list, &power, sizeof power);
    return static_cast<void**>(list);
  }

  void give(void** list) noexcept { pools_[power_of(list)].give(list); }

  /// Makes sure that `count` more lists can each grow to any size without allocating.
  void reserve(std::size_t count) {
    for (Pool& pool : pools_) pool.reserve(count);
  }

  void shrink() {
    for (Pool& pool : pools_) pool.shrink();
  }

  [[nodiscard]] std::size_t bytes() const noexcept {
    std::size_t sum = 0;
    for (const Pool& pool : pools_) sum += pool.bytes();
    return sum;
  }

  static std::uint32_t capacity_of(const void* list) noexcept {
    return std::uint32_t{1} << power_of(list);
  }

 private:
  static std::uintptr_t power_of(const void* list) noexcept {
    std::uintptr_t power = 0;
    std::memcpy(&power, list, sizeof power);
    return power;
  }

  std::vector<Pool> pools_;
};

}  // namespace inlay::detail
