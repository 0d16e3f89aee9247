// A save of a few entities out of a large world must not cost a step for each of the world's
// blocks. So it skips the blocks that it does not need, and stands for their slots as dead ones.
// While such a save is written or merged, its entities live in a *compact* world, in which the
// other blocks have moved down to close the gaps.
#pragma once

#include <inlay/core/entity.hpp>

#include <cstdint>
#include <vector>

namespace inlay::detail {

/// The blocks that a save skips, and the mapping between its block numbers and the compact ones.
class BlockGaps {
 public:
  struct Gap {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    /// The blocks in the gaps before it.
    std::uint32_t skipped_before = 0;

    [[nodiscard]] std::uint32_t end() const noexcept { return first + count; }
    /// The last handle of its first slot. All of its slots have that generation.
    [[nodiscard]] Entity first_handle() const noexcept;
  };

  /// False, adding nothing, unless the gap has a block, lies after the others, and fits a world.
  bool add(std::uint64_t first, std::uint64_t count);

  [[nodiscard]] const std::vector<Gap>& list() const noexcept { return gaps_; }
  [[nodiscard]] bool empty() const noexcept { return gaps_.empty(); }
  /// How many blocks the gaps hold.
  [[nodiscard]] std::uint32_t skipped() const noexcept { return skipped_; }

  /// Distinct handles stay distinct: one in a gap goes to the top of the range of indices, beyond
  /// the compact world. A handle of generation zero, such as null, stays as it is.
  [[nodiscard]] Entity to_compact(Entity entity) const noexcept;

  /// The way back, for what lies in the compact world.
  [[nodiscard]] std::uint32_t to_saved(std::uint32_t block) const noexcept {
    return empty() ? block : block + skipped_below(block);
  }
  [[nodiscard]] Entity to_saved(Entity entity) const noexcept;

 private:
  [[nodiscard]] std::uint32_t skipped_below(std::uint32_t compact_block) const noexcept;

  std::vector<Gap> gaps_;
  std::uint32_t skipped_ = 0;
};

/// Fewer skipped blocks than this cost less to list than to skip.
inline constexpr std::uint32_t fewest_skipped_blocks = 64;

}  // namespace inlay::detail
