// What every kind of loop shares: the matches that it began with, and its place among them.
#pragma once

#include <inlay/core/detail/block_values.hpp>
#include <inlay/core/detail/selection.hpp>

#include <cstddef>
#include <span>

namespace inlay::detail {

/// From this many matches in a block on, looping over each run of them beats walking the bits.
inline constexpr std::uint32_t nearly_full = 58;

/// Some of one page's matches, in index order.
///
/// It always has a mask for each block. It may also have a *row* for each match: a pointer to the
/// value of each term that is handed out, or null where an optional one is absent. Where matches
/// are few, a flat loop over rows is faster than walking the bits.
struct Slice {
  std::uint32_t page = 0;
  /// How many matches it has. Only a slice with rows is sure to say.
  std::uint32_t count = 0;
  Word segments = 0;
  /// One for each of `segments`, and none of them zero.
  const Word* masks = nullptr;
  /// Null if it has no rows. Otherwise each match's index within the page.
  const std::uint16_t* offsets = nullptr;
  void* const* rows = nullptr;
};

/// Calls `visit(block, mask)` for each block of some slices.
template <class Visit>
INLAY_INLINE void for_each_block(std::span<const Slice> slices, Visit visit) {
  for (const Slice& slice : slices) {
    const Word* masks = slice.masks;
    for (const std::uint32_t segment : SetBits(slice.segments)) {
      visit(slice.page << 6 | segment, *masks++);
    }
  }
}

/// What all who take part in one loop share.
struct LoopState {
  Selection selection;
  /// One for each term. The loop keeps them current.
  ColumnHead** columns = nullptr;
  /// The matches when it began, as a slice without rows for each page.
  std::span<const Slice> pages;
  Structure began{};
  /// Whether someone watches a type that it writes, and so must be told of what it has visited.
  bool watched = false;
  /// Whether its own callback could tell when they were told, through an Index or through a query
  /// with Changed. Then it goes one entity at a time, and tells them both before and after.
  bool reads_back = false;
  /// If the only way is an index of this one type, it goes a block at a time until a lookup comes,
  /// which then moves `counter`.
  ColumnHead* indexed = nullptr;
  /// The world's Structure. Systems on other threads read that, so in a system it may instead be
  /// the `lookups` of `indexed`.
  const Structure* counter = nullptr;
};

/// Hands out a list of slices, and keeps them right while the callback changes the world.
///
/// After each entity, the caller compares the loop's `counter` with its value before. If that has
/// moved it asks `can_go_on`, and if the answer is no, it drops the slice and takes the `next`.
/// From then on each block is matched again. So a loop visits the entities that matched when it
/// began and still match when it reaches them.
class MatchCursor {
 public:
  MatchCursor() noexcept {}  // NOLINT(modernize-use-equals-default): `start` sets what it needs
  MatchCursor(const MatchCursor&) = delete;
  MatchCursor& operator=(const MatchCursor&) = delete;
  ~MatchCursor() = default;

  /// The slices are in index order. The world may have changed since the loop began.
  INLAY_INLINE void start(LoopState& loop, std::span<const Slice> slices) noexcept {
    loop_ = &loop;
    at_ = slices.data();
    end_ = at_ + slices.size();
    unreported_ = nullptr;
    direct_ = !loop.watched;
    stale_ = interrupted_ = in_step_ = is_open_ = false;
    ascending_ = true;
    segments_ = waiting_ = 0;
    if (!INLAY_LIKELY(loop.selection.storage->structure == loop.began)) go_stale();
  }

  /// Starts over with the same matches in another order.
  void restart(std::span<const Slice> slices) noexcept {
    start(*loop_, slices);
    ascending_ = false;
  }

  [[nodiscard]] INLAY_INLINE LoopState& loop() const noexcept { return *loop_; }

  /// The slices that it has not come to.
  [[nodiscard]] std::span<const Slice> rest() const noexcept { return {at_, end_}; }

  /// Null at the end.
  INLAY_INLINE const Slice* next() {
    if (!INLAY_LIKELY(direct_)) return next_slowly();
    return at_ != end_ ? at_++ : nullptr;
  }

  /// After a structural change in the visit to `index`: whether the rest of the slice still holds.
  bool can_go_on(std::uint32_t index) noexcept;

  /// For a loop that is left early: the entities above `index` in the slice were not visited.
  INLAY_INLINE void leave_at(std::uint32_t index) noexcept {
    if (!INLAY_LIKELY(unreported_ == nullptr)) report(index);
  }

  /// For a caller that goes through `pages` by itself, and marks what it hands out: those of `mask`
  /// that still match. Once the callback has had them, it calls this again or ends the loop.
  INLAY_INLINE Word still_matching(std::uint32_t block, Word mask) {
    const bool is_current = loop_->selection.storage->structure == loop_->began;
    return INLAY_LIKELY(is_current && !loop_->reads_back) ? mask : match_again(block, mask);
  }

 private:
  void go_stale() noexcept;
  const Slice* next_slowly();
  const Slice* next_in_block();
  Word match_again(std::uint32_t block, Word mask);
  /// Tells the watchers of `unreported_`, up to and including `last`.
  void report(std::uint32_t last) noexcept;

  LoopState* loop_;
  const Slice* at_;
  const Slice* end_;
  /// The slice that is out, if watchers have yet to hear of it.
  const Slice* unreported_;
  /// Whether `next` may hand out the list's own slices, and need do nothing else.
  bool direct_;
  /// Whether the world may have changed ahead, so that the list's masks must be matched again.
  bool stale_;
  /// Whether the callback has made it so in this very block.
  bool interrupted_;
  bool ascending_;

  // Going through the slice before `at_` a block at a time

  /// The later blocks.
  Word segments_;
  const Word* masks_;
  /// Of the present block, the slots that matched at the start, and those not yet handed out.
  std::uint32_t block_;
  Word listed_;
  Word waiting_;
  /// Whether the slice that is out is `step_`, whose one mask is `step_mask_`.
  bool in_step_;
  /// Whether it counts among the `open_writes` of an indexed column.
  bool is_open_;
  Slice step_;
  Word step_mask_;
};

/// Whether a loop visits its matches through MatchCursor::next, and so can use rows.
enum class Visits : bool { blocks, slices };

/// Lists the matches, and defers the world's freeing until the loop ends, so no slot is reused and
/// no segment is freed under it. The cursor belongs to the world.
MatchCursor& begin_loop(const Selection& selection, Visits visits);
void end_loop(MatchCursor& cursor) noexcept;

/// One run over a query's matches.
class Loop {
 public:
  INLAY_INLINE Loop(const Selection& selection, Visits visits)
      : cursor_(begin_loop(selection, visits)) {}
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  INLAY_INLINE ~Loop() { end_loop(cursor_); }

  [[nodiscard]] INLAY_INLINE MatchCursor& cursor() const noexcept { return cursor_; }
  INLAY_INLINE LoopState* operator->() const noexcept { return &cursor_.loop(); }

 private:
  MatchCursor& cursor_;
};

}  // namespace inlay::detail
