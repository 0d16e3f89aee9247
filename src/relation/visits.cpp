#include <inlay/relation/visits.hpp>

#include "core/state.hpp"

namespace inlay::detail {

void order_as(MatchCursor& cursor, std::size_t count,
              const Function<std::uint32_t(std::size_t)>& index_of) {
  SliceList& order = static_cast<KeptMatches&>(cursor.loop()).reordered;
  order.clear();
  for (std::size_t place = 0; place < count; ++place) {
    const std::uint32_t index = index_of(place);
    order.append(block_of(index), bit_at(index));
  }
  cursor.restart(order.seal());
}

void order_top_down(MatchCursor& cursor) {
  auto& loop = static_cast<KeptMatches&>(cursor.loop());
  const State& state = state_of(*loop.selection.storage);
  const Column& ahead = column_of(column_of<AheadOfParent>(state));
  if (ahead.open_segments == 0) return;

  // One scratch list has three parts: for each block, the matches that have not been emitted; for
  // each block, the ancestors that have been moved forward; and a stack of one child's ancestors.
  std::vector<Word>& words = loop.scratch;
  const std::size_t blocks = state.slot_count >> 6;
  words.assign(2 * blocks, 0);
  for_each_block(loop.pages, [&](std::uint32_t block, Word mask) { words[block] = mask; });
  loop.reordered.clear();
  const auto emit = [&](std::uint32_t from, Word slots) {
    loop.reordered.append(from, words[from] & slots);
    words[from] &= ~slots;
  };

  for (std::uint32_t block = 0; block < blocks; ++block) {
    // A child that does not match is handled too, since its descendants may match.
    for (const std::uint32_t slot : SetBits(presence(ahead, block))) {
      emit(block, bits_below(slot));
      const Entity child = state.entity_at(index_at(block, slot));
      for (Entity above = parent(*state.owner, child); above.index() > child.index();
           above = parent(*state.owner, above)) {
        Word& hoisted = words[blocks + block_of(above.index())];
        if (has_bit(hoisted, above.index())) break;
        hoisted |= bit_at(above.index());
        words.push_back(above.index());
      }
      for (; words.size() > 2 * blocks; words.pop_back()) {
        const auto index = static_cast<std::uint32_t>(words.back());
        emit(block_of(index), bit_at(index));
      }
    }
    emit(block, all_bits);
  }
  cursor.restart(loop.reordered.seal());
}

}  // namespace inlay::detail
