#pragma once

#include <inlay/core/detail/values.hpp>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

namespace inlay::detail {

/// The slots of one column that have changed since an index last caught up with it. Block versions
/// would do, but reading them costs a step per page, and then 64 slots for each one that changed.
class ChangedSlots {
 public:
  /// `any` is raised at each change, for inline code to read.
  ChangedSlots(const Storage& storage, bool& any) noexcept : storage_(storage), any_(any) {}

  /// Makes room for the blocks of `count` pages. Nothing else allocates.
  void reserve_pages(std::size_t count) {
    if (count * 64 <= slots_.size()) return;
    blocks_.resize(count * 64);
    slots_.resize(count * 64);
  }

  /// Thread-safe while the world is locked, which is when several threads can write to it.
  INLAY_INLINE void add(std::uint32_t block, Word slots) noexcept {
    raise_flag(any_);
    if (slots == 0) return;
    if (storage_.locked) {
      if (set_bits(slots_[block], slots) != 0) return;
      blocks_[count_.fetch_add(1, std::memory_order_relaxed)] = block;
    } else if (std::exchange(slots_[block], slots_[block] | slots) == 0) {
      const std::uint32_t count = count_.load(std::memory_order_relaxed);
      blocks_[count] = block;
      count_.store(count + 1, std::memory_order_relaxed);
    }
  }

  /// The same, for those of the slots that have all the `required` types.
  void add_if_wanted(std::uint32_t block, Word slots) noexcept {
    for (const ColumnHead* column : required) {
      if ((slots &= presence(*column, block)) == 0) return;
    }
    add(block, slots);
  }

  /// Calls `visit(block, slots)` for each block with changes, and forgets those for which it
  /// returns. No thread may add meanwhile.
  template <class Visit>
  void drain(Visit visit) {
    std::uint32_t count = count_.load(std::memory_order_relaxed);
    // So that blocks come out in the order that they were first written.
    std::reverse(blocks_.begin(), blocks_.begin() + static_cast<std::ptrdiff_t>(count));
    while (count != 0) {
      const std::uint32_t block = blocks_[count - 1];
      visit(block, slots_[block]);
      slots_[block] = 0;
      count_.store(--count, std::memory_order_relaxed);
    }
  }

  /// The index holds only entities that have these types too.
  std::vector<ColumnHead*> required;

 private:
  const Storage& storage_;
  bool& any_;
  /// By block.
  std::vector<Word> slots_;
  /// The first `count_` are the blocks whose words are not zero.
  std::vector<std::uint32_t> blocks_;
  std::atomic<std::uint32_t> count_{0};
};

}  // namespace inlay::detail
