#include "core/replacement.hpp"

namespace inlay::detail {

void Orphans::find(std::uint32_t block, Word alive, const std::uint32_t* generations) {
  const Block& record = state_.blocks[block];
  for (const Page* page : record.segments()) {
    if (!page->column->type.transient) continue;
    for (const std::uint32_t slot : SetBits(page->present[block & 63])) {
      const std::uint32_t index = block << 6 | slot;
      if (has_bit(alive, slot) && generations[slot] == state_.generations[index]) continue;
      orphans_.push_back({page->column, index, {}});
    }
  }
}

void Orphans::extract() noexcept {
  for (Orphan& orphan : orphans_) orphan.place = orphan.column->extract(orphan.index);
}

void Orphans::dispose() noexcept {
  for (const Orphan& orphan : orphans_) {
    const BusySlot busy(state_, *orphan.column, orphan.index);
    orphan.column->dispose(orphan.place);
  }
}

void note_replaced(Column& column, std::uint32_t block) noexcept {
  column.tell_indexes(block, all_bits);
  for (Column* follower : column.followers) {
    if (!follower->type.transient || !follower->blocks.contains(block)) continue;
    const Word kept = follower->type.lost_on_write ? 0 : presence(column, block);
    follower->page_of_block(block).present[block & 63] &= kept;
  }
}

}  // namespace inlay::detail
