// Begins and ends a loop, and takes it through a world that its callback changes.

#include <algorithm>

#include "core/matcher.hpp"
#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay::detail {
namespace {

constexpr std::uint32_t last_index = ~std::uint32_t{0};

/// For a locked world: throws unless this loop is allowed all the same.
void check_access(const Selection& selection) {
  const State& state = state_of(*selection.storage);
  if (state.lock == Lock::gone || state.lock == Lock::guards) fail_locked(state, "each");
  if (selection.access != nullptr || state.lock == Lock::moved) return;
  for (const TermInfo& term : selection.terms) {
    if (term.writes) fail_locked(state, "each", term.type);
    if (term.far_end != nullptr && term.far_end->writes) {
      fail_locked(state, "each", term.far_end->type);
    }
  }
}

/// Works out `watched`, `reads_back` and `indexed`.
INLAY_NOINLINE void find_watchers(LoopState& loop) noexcept {
  const State& state = state_of(*loop.selection.storage);
  const SystemAccess* const system =
      loop.selection.access != nullptr ? loop.selection.access : state.lone_system;
  loop.watched = false;
  loop.indexed = nullptr;
  std::size_t ways_back = 0;
  for (std::size_t i = 0; i < loop.selection.terms.size(); ++i) {
    const TermInfo& term = loop.selection.terms[i];
    Column& column = column_of(*loop.columns[i]);
    if (term.far_end != nullptr && term.far_end->writes && state.index_count != 0) {
      ways_back += column_of(peek_column(state, *term.far_end->type)).indexes.empty() ? 0 : 1;
    } else if (term.writes && column.watched) {
      const auto follows = [&](const ColumnHead* mark) {
        return column_of(*mark).followed == &column && column_of(*mark).type.lost_on_write;
      };
      loop.watched = true;
      ways_back += system != nullptr && std::ranges::any_of(system->marks, follows) ? 1 : 0;
      if (column.indexes.empty()) continue;
      loop.indexed = &column;
      ++ways_back;
    }
  }
  if (ways_back > 1) loop.indexed = nullptr;
  loop.reads_back = ways_back != 0;
  loop.watched |= loop.reads_back;
}

/// Tells the watchers of what a loop writes of a slice's matches, up to and including `last`.
void tell_watchers(const LoopState& loop, const Slice& slice, std::uint32_t last) noexcept {
  const auto for_each_visited = [&](auto tell) {
    for_each_block({&slice, 1}, [&](std::uint32_t block, Word mask) {
      if (block > block_of(last)) return;
      tell(block, block == block_of(last) ? mask & ~bits_above(last) : mask);
    });
  };
  for (std::size_t i = 0; i < loop.selection.terms.size(); ++i) {
    const TermInfo& term = loop.selection.terms[i];
    const Column& column = column_of(*loop.columns[i]);
    if (term.writes && column.watched) {
      if (!column.indexes.empty()) {
        for_each_visited([&](std::uint32_t block, Word mask) {
          column.tell_indexes(block, mask & presence(column, block));
        });
      }
      for (const Column* follower : column.followers) {
        if (!follower->type.lost_on_write) continue;
        Page& marks = *follower->pages[slice.page];
        for_each_visited([&](std::uint32_t block, Word mask) { remove_marks(marks, block, mask); });
      }
    } else if (loop.reads_back && term.far_end != nullptr && term.far_end->writes) {
      for_each_visited([&](std::uint32_t block, Word mask) {
        term.far_end->touch(*term.far_end, *loop.selection.storage, block, mask);
      });
    }
  }
}

/// A type that the world had not met may have arrived since the loop began.
void find_new_columns(LoopState& loop) noexcept {
  const State& state = state_of(*loop.selection.storage);
  for (std::size_t i = 0; i < loop.selection.terms.size(); ++i) {
    if (loop.columns[i] != state.empty_column.get()) continue;
    loop.columns[i] = &peek_column(state, *loop.selection.terms[i].type);
  }
}

}  // namespace

MatchCursor& begin_loop(const Selection& selection, Visits visits) {
  State& state = state_of(*selection.storage);
  if (!INLAY_LIKELY(!state.locked)) check_access(selection);
  if (is_nested(selection)) check_nested(selection, true);
  // A system's world is locked, so nothing can be freed anyway. But its loop must still be counted
  // if its callback could flush the dirty flags that the loop has raised, as a Hasher does.
  const bool defers =
      selection.access == nullptr || !state.locked ||
      (selection.access->reads_world && std::ranges::any_of(selection.terms, &TermInfo::writes));
  const bool first = defers && state.loops.fetch_add(1, std::memory_order_acquire) == 0;
  KeptMatches* taken = nullptr;
  OnExit undo([&] {
    if (taken != nullptr) MatchCache::give_back(*taken);
    if (defers) state.loops.fetch_sub(1, std::memory_order_release);
  });
  KeptMatches& kept = *(taken = &state.match_cache.take(selection.key, first));
  const std::span<const Slice> slices = kept.bring_up_to_date(selection, visits);
  undo.cancel();
  kept.watched = kept.reads_back = false;
  kept.indexed = nullptr;
  kept.counter = &state.structure;
  if (!INLAY_LIKELY(!kept.may_be_watched)) {
    find_watchers(kept);
    if (kept.indexed != nullptr && state.locked) kept.counter = &column_of(*kept.indexed).lookups;
  }
  kept.defers = defers;
  if (first) state.reach = Reach::none;
  kept.cursor.start(kept, slices);
  return kept.cursor;
}

void end_loop(MatchCursor& cursor) noexcept {
  auto& kept = static_cast<KeptMatches&>(cursor.loop());
  State& state = state_of(*kept.selection.storage);
  const bool defers = kept.defers;
  cursor.leave_at(last_index);
  MatchCache::give_back(kept);
  if (!defers) return;
  state.loops.fetch_sub(1, std::memory_order_release);
  state.flush_deferred_if_due();
}

void MatchCursor::go_stale() noexcept {
  direct_ = false;
  stale_ = true;
  find_new_columns(*loop_);
  find_watchers(*loop_);
}

void MatchCursor::report(std::uint32_t last) noexcept {
  if (std::exchange(is_open_, false)) --column_of(*loop_->indexed).open_writes;
  tell_watchers(*loop_, *std::exchange(unreported_, nullptr), last);
}

bool MatchCursor::can_go_on(std::uint32_t index) noexcept {
  Storage& storage = *loop_->selection.storage;
  const auto& kept = static_cast<const KeptMatches&>(*loop_);
  if (kept.is_for_first && loop_->counter == &storage.structure) {
    // Through a link, a change to any entity may reach any other.
    const Reach passed = ascending_ && !kept.follows_links ? reach_of(index) : Reach::none;
    if (std::exchange(storage.reach, Reach::none) <= passed) return true;
  }
  leave_at(index);
  if (!in_step_) {
    const Slice& slice = at_[-1];
    block_ = block_of(index);
    masks_ = slice.masks + count_bits(slice.segments & bits_below(block_));
    listed_ = *masks_++;
    segments_ = slice.segments & bits_above(block_);
  }
  waiting_ = listed_ & bits_above(index);
  interrupted_ = true;
  go_stale();
  return false;
}

const Slice* MatchCursor::next_slowly() {
  leave_at(last_index);
  while (true) {
    if (waiting_ != 0) {
      if (const Slice* const step = next_in_block()) return step;
    }
    if (segments_ == 0) {
      if (at_ == end_) return nullptr;
      const Slice& slice = *at_++;
      if (!stale_ && !loop_->reads_back) {
        in_step_ = false;
        unreported_ = &slice;
        return &slice;
      }
      segments_ = slice.segments;
      masks_ = slice.masks;
    }
    block_ = at_[-1].page << 6 | lowest_bit(segments_);
    segments_ = without_lowest_bit(segments_);
    waiting_ = listed_ = *masks_++;
    interrupted_ = false;
  }
}

const Slice* MatchCursor::next_in_block() {
  Word mask = std::exchange(waiting_, 0);
  if (stale_) mask = Matcher(loop_->selection, loop_->columns).mask_of(block_, mask);
  if (mask == 0) return nullptr;
  // After one lookup another is expected, and each would read the whole block again.
  is_open_ = loop_->indexed != nullptr && !interrupted_;
  if (loop_->reads_back && !is_open_) {
    waiting_ = listed_ & bits_above(lowest_bit(mask));
    mask = bit_at(lowest_bit(mask));
  }
  step_mask_ = mask;
  step_ = {.page = block_ >> 6, .segments = bit_at(block_), .masks = &step_mask_};
  in_step_ = true;
  if (is_open_) {
    Column& column = column_of(*loop_->indexed);
    column.tell_indexes(block_, mask);
    ++column.open_writes;
  } else if (loop_->reads_back) {
    tell_watchers(*loop_, step_, last_index);
  }
  if (loop_->watched) unreported_ = &step_;
  return &step_;
}

Word MatchCursor::match_again(std::uint32_t block, Word mask) {
  leave_at(last_index);
  find_new_columns(*loop_);
  step_mask_ = Matcher(loop_->selection, loop_->columns).mask_of(block, mask);
  step_ = {.page = block >> 6, .segments = bit_at(block), .masks = &step_mask_};
  if (loop_->reads_back) unreported_ = &step_;
  return step_mask_;
}

}  // namespace inlay::detail
