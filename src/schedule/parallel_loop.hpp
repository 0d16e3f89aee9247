// How par_each and par_reduce share a loop between threads, and still give the same result on any
// number of them.
//
// 1. The loop lists its matches as any loop does. The list is cut into *pieces*, which are
//    consecutive in index order, or in the loop's VisitOrder if it has one.
// 2. Consecutive pieces are grouped into *tasks*, which the executor runs in any order. Pieces have
//    no entity in common, so the callback's writes to components cannot race.
// 3. Whatever else the callback does, such as giving a command or sending an event, goes into its
//    task's ThreadBuffer. When all tasks have ended, the buffers are merged in task order. That is
//    the order of the visits, wherever the cuts fell.
//
// A reduction is different, since floating-point addition depends on how the terms are grouped. So
// par_reduce keeps one result for each piece, not for each task, and its pieces are cut by the
// matches alone, never by the number of threads or by timing.
#pragma once

#include <inlay/schedule/detail/parallel.hpp>
#include <inlay/schedule/executor.hpp>

#include <exception>
#include <span>
#include <vector>

#include "core/slice_list.hpp"
#include "core/thread_buffer.hpp"

namespace inlay::detail {

/// A loop's matches, cut into at most `most_pieces` lists of slices.
class Pieces {
 public:
  /// One piece.
  void keep_whole(std::span<const Slice> slices);
  /// Cuts that depend only on which entities match: equal numbers of blocks or, if there are few
  /// blocks, of entities. It copies the list.
  void cut_exactly(const LoopState& loop);
  /// Any cuts that share the work well. A long list is cut between pages, which needs no copy.
  void cut(const LoopState& loop);
  /// Equal parts of the matches in another order.
  void cut_in_order(const LoopState& loop, const VisitOrder& order);

  [[nodiscard]] std::size_t size() const noexcept { return starts_.size() - 1; }

  /// Runs `work` on one piece. Any number of threads may call it.
  void run(LoopState& loop, const PieceWork& work, std::size_t number) const;

 private:
  void run_in_order(LoopState& loop, const PieceWork& work, std::size_t number) const;

  /// Piece `i` is from `starts_[i]` to `starts_[i + 1]` in `slices_`, which is the loop's list or
  /// `copy_`. With a VisitOrder it is that part of `indices_`, which is the order's list or
  /// `ordered_`.
  std::span<const Slice> slices_;
  std::span<const std::uint32_t> indices_;
  std::vector<std::uint32_t> ordered_;
  /// The matches by block, unless they are exactly those that the order lists.
  std::vector<Word> masks_;
  /// `indices_` has some that are not in `masks_`.
  bool skips_some_ = false;
  std::vector<std::size_t> starts_;
  SliceList copy_;
};

/// Runs one system's parallel loops. The system keeps it between ticks, so that a steady loop
/// allocates nothing.
struct ParallelLoop {
  /// Runs `work` on each of `pieces`, on any threads. What the work throws is kept for `merge`.
  void run(LoopState& loop, const PieceWork& work);
  /// Rethrows the exception of the earliest task that had one. Otherwise it hands on each task's
  /// commands and sends its events, in order.
  void merge(World& world);
  /// Drops whatever has not been merged.
  void clear() noexcept;

  /// Null for one thread.
  Executor* executor = nullptr;
  double min_saving = 0;
  Pieces pieces;

 private:
  /// Consecutive pieces that one thread runs.
  struct Task {
    ThreadBuffer buffer;
    std::exception_ptr failure;
  };

  Lending lending_;
  std::vector<Task> tasks_;
  /// Those of `tasks_` that the current loop uses.
  std::span<Task> used_;
};

}  // namespace inlay::detail
