#include <inlay/relation/visits.hpp>

#include "core/state.hpp"

namespace inlay::detail {

Reordering::~Reordering() {
  if (list_ != nullptr) return_list(state_of(loop_.storage()), list_);
}

void Reordering::append(std::uint32_t block, Word slots) {
  if (slots == 0) return;
  if (list_ == nullptr) {
    list_ = borrow_list(state_of(loop_.storage()));
    list_->clear();
  }
  for (const Word word : {Word{block >> 6}, bit_at(block), slots}) list_->push_back(word);
}

MatchCursor Reordering::cursor() const noexcept {
  if (list_ == nullptr) return {};
  return {list_->data(), list_->data() + list_->size()};
}

MatchCursor Reordering::top_down() {
  State& state = state_of(loop_.storage());
  const Column& ahead = column_of(column_of<AheadOfParent>(state));
  if (ahead.open_segments == 0) return loop_.cursor();

  // One scratch list has three parts: for each block, the matches that have not been emitted; for
  // each block, the ancestors that have been moved forward; and a stack of one child's ancestors.
  std::vector<Word>& words = *borrow_list(state);
  const OnExit give_back([&] { return_list(state, &words); });
  const std::size_t blocks = state.slots >> 6;
  words.assign(2 * blocks, 0);
  std::uint32_t block = 0;
  Word mask = 0;
  for (MatchCursor matches = loop_.cursor(); matches.next(block, mask);) words[block] = mask;
  const auto emit = [&](std::uint32_t from, Word slots) {
    append(from, words[from] & slots);
    words[from] &= ~slots;
  };

  for (block = 0; block < blocks; ++block) {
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
  return cursor();
}

}  // namespace inlay::detail
