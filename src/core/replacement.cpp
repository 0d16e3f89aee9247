#include "core/replacement.hpp"

#include <algorithm>

namespace inlay::detail {

Orphans::~Orphans() {
  for (const Orphan& orphan : orphans_) {
    if (orphan.kept != nullptr) orphan.column->free_place({orphan.kept, SegmentForm::pooled});
  }
}

void Orphans::find(std::uint32_t block, Word alive, const std::uint32_t* generations) {
  const Block& record = state_.blocks[block];
  for (const Page* page : record.segments()) {
    Column& column = *page->column;
    if (!column.type.transient) continue;
    const ObserverRecord* const on_drop = column.observers.first_on_drop();
    for (const std::uint32_t slot : SetBits(page->present[block & 63])) {
      const std::uint32_t index = block << 6 | slot;
      if (has_bit(alive, slot) && generations[slot] == state_.generations[index]) continue;
      Orphan& orphan = orphans_.emplace_back(Orphan{&column, state_.entity_at(index)});
      if (on_drop == nullptr) continue;
      make_room(state_.observers.dropped, orphans_.size());
      orphan.kept = column.singles.take();
      orphan.on_drop = on_drop;
    }
  }
}

void Orphans::extract() noexcept {
  for (Orphan& orphan : orphans_) orphan.place = orphan.column->extract(orphan.entity.index());
}

void Orphans::dispose() noexcept {
  std::vector<DroppedValue>& dropped = state_.observers.dropped;
  for (Orphan& orphan : orphans_) {
    if (orphan.kept == nullptr) continue;
    if (orphan.column->poisons) unpoison(orphan.kept, orphan.column->type.size);
    orphan.on_drop->move_dropped(orphan.kept, orphan.place.address);
    dropped.push_back(
        {orphan.column, orphan.entity, orphan.on_drop->order, std::exchange(orphan.kept, nullptr)});
  }
  // The order of a block's segments depends on its history, and so must reach no observer.
  std::ranges::sort(dropped, {}, [](const DroppedValue& value) {
    return std::pair(value.entity.index(), value.order);
  });
  for (const Orphan& orphan : orphans_) {
    const BusySlot busy(state_, *orphan.column, orphan.entity.index());
    orphan.column->dispose(orphan.place);
  }
}

void note_replaced(Column& column, std::uint32_t block) noexcept {
  column.tell_presence(block, all_bits);
  for (Column* follower : column.followers) {
    if (!follower->type.transient || !follower->blocks.contains(block)) continue;
    const Word kept = follower->type.lost_on_write ? 0 : presence(column, block);
    follower->page_of_block(block).present[block & 63] &= kept;
  }
}

}  // namespace inlay::detail
