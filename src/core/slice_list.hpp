#pragma once

#include <inlay/core/detail/loop.hpp>

#include <vector>

namespace inlay::detail {

/// A loop's matches, put together again in other pieces or in another order.
class SliceList {
 public:
  void clear() noexcept;

  /// Adds matches. They join the last slice if they come after it in the same page.
  void append(std::uint32_t block, Word slots);

  /// Has the next matches start a slice, and returns how many there are before it.
  std::size_t cut() noexcept;

  /// The slices, which are good until the list is next changed.
  std::span<const Slice> seal() noexcept;

 private:
  std::vector<Slice> slices_;
  std::vector<Word> masks_;
  /// The last index of the last slice, if that may grow.
  std::uint32_t last_ = no_block;
};

}  // namespace inlay::detail
