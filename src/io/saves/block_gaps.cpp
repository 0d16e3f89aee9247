#include "io/internal/block_gaps.hpp"

#include <algorithm>

#include "core/internal/changes.hpp"

namespace inlay::detail {
namespace {

Entity moved_to_block(Entity entity, std::uint32_t block) noexcept {
  return make_entity(index_at(block, slot_of(entity.index())), entity.generation());
}

}  // namespace

Entity BlockGaps::Gap::first_handle() const noexcept { return make_entity(index_at(first, 0), 1); }

bool BlockGaps::add(std::uint64_t first, std::uint64_t count) {
  constexpr std::uint64_t most_blocks = block_of(most_slots);
  if (count == 0 || first > most_blocks || count > most_blocks - first ||
      (!empty() && first < gaps_.back().end())) {
    return false;
  }
  gaps_.push_back({static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(count), skipped_});
  skipped_ += gaps_.back().count;
  return true;
}

Entity BlockGaps::to_compact(Entity entity) const noexcept {
  const std::uint32_t block = block_of(entity.index());
  const auto after = std::ranges::upper_bound(gaps_, block, {}, &Gap::first);
  if (entity.generation() == 0 || after == gaps_.begin()) return entity;
  const Gap& gap = *std::prev(after);
  if (block >= gap.end()) return moved_to_block(entity, block - gap.skipped_before - gap.count);
  return moved_to_block(entity, block_of(UINT32_MAX) - gap.skipped_before - (block - gap.first));
}

Entity BlockGaps::to_saved(Entity entity) const noexcept {
  return moved_to_block(entity, to_saved(block_of(entity.index())));
}

std::uint32_t BlockGaps::skipped_below(std::uint32_t compact_block) const noexcept {
  const auto after = std::ranges::upper_bound(
      gaps_, compact_block, {}, [](const Gap& gap) { return gap.first - gap.skipped_before; });
  return after != gaps_.end() ? after->skipped_before : skipped_;
}

}  // namespace inlay::detail
