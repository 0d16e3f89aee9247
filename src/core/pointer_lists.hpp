#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/pool.hpp"

namespace inlay::detail {

/// Lists of pointers whose capacity is a power of two. The word before a list's first entry is its
/// header. That holds the power, and has room for the address of an array aligned to 64 bytes.
class PointerLists {
 public:
  PointerLists() noexcept = default;

  PointerLists(MemoryResource& memory, std::size_t highest_power) {
    pools_.reserve(highest_power + 1);
    for (std::size_t power = 0; power <= highest_power; ++power) {
      pools_.emplace_back(memory, (1 + (std::size_t{1} << power)) * sizeof(void*), alignof(void*));
    }
  }

  /// A list with room for at least `count` entries, which is not zero.
  void** take(std::uint32_t count) {
    const auto power = static_cast<std::uintptr_t>(std::bit_width(count - 1));
    void** const list = static_cast<void**>(pools_[power].take()) + 1;
    list[-1] = std::bit_cast<void*>(power);
    return list;
  }

  void give(void** list) noexcept { pools_[power_of(list)].give(list - 1); }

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

  static std::uint32_t capacity_of(void* const* list) noexcept {
    return std::uint32_t{1} << power_of(list);
  }

  /// Null until set_array.
  static char* array_of(void* const* list) noexcept {
    return std::bit_cast<char*>(std::bit_cast<std::uintptr_t>(list[-1]) - power_of(list));
  }

  static void set_array(void** list, void* array) noexcept {
    list[-1] = std::bit_cast<void*>(std::bit_cast<std::uintptr_t>(array) + power_of(list));
  }

 private:
  static std::uintptr_t power_of(void* const* list) noexcept {
    return std::bit_cast<std::uintptr_t>(list[-1]) % 64;
  }

  std::vector<Pool> pools_;
};

}  // namespace inlay::detail
