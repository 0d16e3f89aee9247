#include <inlay/relation/visits.hpp>

#include "core/state.hpp"

namespace inlay::detail {

Descent::Descent(const Loop& loop)
    : storage_(loop.storage()),
      blocks_(storage_.slots >> 6),
      words_(borrow_list(state_of(storage_))) {
  OnExit undo([this] { return_list(state_of(storage_), words_); });
  words_->assign(2 * std::size_t{blocks_}, 0);
  undo.cancel();
  passed_ = words_->data() + blocks_;
  std::uint32_t block = 0;
  Word mask = 0;
  for (MatchCursor cursor = loop.cursor(); cursor.next(block, mask);) (*words_)[block] = mask;
}

Descent::~Descent() { return_list(state_of(storage_), words_); }

std::span<const Word> Descent::pass_with_ancestors(Entity entity) {
  const std::size_t first = 2 * std::size_t{blocks_};
  words_->resize(first);
  for (; entity && !is_passed(entity); entity = parent(*storage_.owner, entity)) {
    const std::uint32_t index = entity.index();
    passed_[block_of(index)] |= bit_at(index);
    if (!has_bit((*words_)[block_of(index)], index)) continue;
    words_->push_back(index);
    passed_ = words_->data() + blocks_;
  }
  const std::span<Word> line = std::span(*words_).subspan(first);
  std::ranges::reverse(line);
  return line;
}

}  // namespace inlay::detail
