#include "schedule/parallel_loop.hpp"

#include <algorithm>

#include "core/state.hpp"
#include "schedule/system_record.hpp"
#include "support/attempt.hpp"
#include "support/prefetch.hpp"

namespace inlay::detail {
namespace {

/// With fewer blocks than this, pieces are cut inside blocks, so that a few costly entities are
/// still shared.
constexpr std::size_t enough_blocks = 16;
/// With this many pages, whole pages are fine enough to share.
constexpr std::size_t enough_pages = 128;
/// More than one each, so that a slow task leaves no thread idle for long.
constexpr std::size_t tasks_per_thread = 16;

std::size_t divide_up(std::size_t count, std::size_t by) noexcept { return (count + by - 1) / by; }

}  // namespace

void ParallelLoop::run(LoopState& loop, const PieceWork& work) {
  const std::size_t count = pieces.size();
  const std::size_t threads = executor != nullptr ? executor->threads() : 1;
  // Task 0 is what the calling thread runs before it shares the rest.
  const std::size_t most_shared = std::min(threads * tasks_per_thread, most_pieces);
  if (tasks_.size() <= most_shared) tasks_.resize(1 + most_shared);
  used_ = std::span(tasks_).first(1);
  const auto run_task = [&](Task& task, std::size_t first, std::size_t end) noexcept {
    if (task.failure) return;
    const ThreadBuffer::Scope scope(task.buffer, *loop.selection.storage, lending_);
    task.failure = attempt([&] {
      for (std::size_t i = first; i < end; ++i) pieces.run(loop, work, i);
    });
  };
  if (threads <= 1 || count <= 1) return run_task(tasks_[0], 0, count);

  // Timing the first few pieces tells whether the rest are worth waking other threads for.
  const std::size_t timed = min_saving > 0 ? divide_up(count, 64) : 0;
  const std::size_t left = count - timed;
  if (timed != 0) {
    const Clock::time_point start = Clock::now();
    run_task(tasks_[0], 0, timed);
    const double rest = seconds_between(start, Clock::now()) * static_cast<double>(left) /
                        static_cast<double>(timed);
    const double saving = rest - rest / static_cast<double>(threads);
    if (tasks_[0].failure || saving < min_saving) return run_task(tasks_[0], timed, count);
  }
  const std::size_t shared = std::min(left, most_shared);
  used_ = std::span(tasks_).first(1 + shared);
  const auto task = [&](std::size_t i) {
    run_task(tasks_[1 + i], timed + left * i / shared, timed + left * (i + 1) / shared);
  };
  executor->run(shared, Executor::Task(&task));
}

void ParallelLoop::merge(World& world) {
  // A loop that throws keeps none of its commands and events, however far each thread had got.
  for (const Task& task : used_) {
    if (task.failure) std::rethrow_exception(task.failure);
  }
  for (Task& task : used_) task.buffer.merge(world);
}

void ParallelLoop::clear() noexcept {
  for (Task& task : std::exchange(used_, {})) {
    task.buffer.clear();
    task.failure = nullptr;
  }
}

void Pieces::run(LoopState& loop, const PieceWork& work, std::size_t number) const {
  if (work.order != nullptr) return run_in_order(loop, work, number);
  MatchCursor cursor;
  cursor.start(loop, slices_.subspan(starts_[number], starts_[number + 1] - starts_[number]));
  work.run(work.self, cursor, number);
}

void Pieces::run_in_order(LoopState& loop, const PieceWork& work, std::size_t number) const {
  // Each entity is a slice of its own. Their values lie anywhere, so the next batch's are
  // prefetched.
  constexpr std::size_t batch = 4;
  Slice slices[batch];
  Word masks[batch];
  MatchCursor cursor;
  cursor.start(loop, {});
  const std::span own = indices_.subspan(starts_[number], starts_[number + 1] - starts_[number]);
  const auto batch_at = [&](std::size_t first) {
    first = std::min(first, own.size());
    return own.subspan(first, std::min(batch, own.size() - first));
  };
  for (std::size_t first = 0; first < own.size(); first += batch) {
    for (const std::uint32_t index : batch_at(first + batch)) {
      INLAY_PREFETCH(&loop.selection.storage->generations[index]);
      for (std::size_t term = 0; term < loop.selection.handed; ++term) {
        const Column& column = column_of(*loop.columns[term]);
        if (has_value(column, index)) prefetch(column.value_at(index));
      }
    }
    std::size_t count = 0;
    for (const std::uint32_t index : batch_at(first)) {
      if (skips_some_ && !has_bit(masks_[block_of(index)], index)) continue;
      masks[count] = bit_at(index);
      slices[count] = {
          .page = page_of(index), .segments = bit_at(block_of(index)), .masks = &masks[count]};
      ++count;
    }
    if (count == 0) continue;
    cursor.restart({slices, count});
    work.run(work.self, cursor, number);
  }
}

void Pieces::cut_in_order(const LoopState& loop, const VisitOrder& order) {
  const auto listed = [&](std::uint32_t block) {
    return block < order.masks.size() ? order.masks[block] : 0;
  };
  std::size_t matches = 0;
  bool are_listed = true;
  for_each_block(loop.pages, [&](std::uint32_t block, Word mask) {
    matches += count_bits(mask);
    are_listed = are_listed && (mask & ~listed(block)) == 0;
  });
  indices_ = order.indices;
  const bool is_exact = are_listed && matches == indices_.size();
  // Where few are left out, as a flock's ghosts are, that is cheaper than making another list.
  skips_some_ = are_listed && !is_exact && 8 * matches >= 7 * indices_.size();
  if (!is_exact) {
    masks_.assign(order.masks.size(), 0);
    for_each_block(loop.pages, [&](std::uint32_t block, Word mask) {
      if (block < masks_.size()) masks_[block] = mask;
    });
  }
  if (!is_exact && !skips_some_) {
    ordered_.clear();
    for (const std::uint32_t index : order.indices) {
      if (has_bit(masks_[block_of(index)], index)) ordered_.push_back(index);
    }
    for_each_block(loop.pages, [&](std::uint32_t block, Word mask) {
      for (const std::uint32_t slot : SetBits(mask & ~listed(block))) {
        ordered_.push_back(index_at(block, slot));
      }
    });
    indices_ = ordered_;
  }
  const std::size_t count = indices_.size();
  const std::size_t length = std::max<std::size_t>(divide_up(count, most_pieces), 16);
  starts_.clear();
  for (std::size_t first = 0; first < count; first += length) starts_.push_back(first);
  starts_.push_back(count);
}

void Pieces::keep_whole(std::span<const Slice> slices) {
  slices_ = slices;
  starts_.assign({0, slices.size()});
}

void Pieces::cut(const LoopState& loop) {
  if (loop.pages.size() < enough_pages) return cut_exactly(loop);
  slices_ = loop.pages;
  const std::size_t count = std::min(slices_.size(), most_pieces);
  starts_.resize(count + 1);
  for (std::size_t i = 0; i <= count; ++i) starts_[i] = slices_.size() * i / count;
}

void Pieces::cut_exactly(const LoopState& loop) {
  std::size_t blocks = 0;
  std::size_t entities = 0;
  for_each_block(loop.pages, [&](std::uint32_t, Word mask) {
    if (++blocks < enough_blocks) entities += count_bits(mask);
  });
  starts_.clear();
  copy_.clear();
  const std::size_t per_piece =
      blocks < enough_blocks ? divide_up(entities, 64) : divide_up(blocks, most_pieces);
  std::size_t room = 0;
  const auto add = [&](std::uint32_t block, Word mask) {
    if (room == 0) {
      starts_.push_back(copy_.cut());
      room = per_piece;
    }
    --room;
    copy_.append(block, mask);
  };
  for_each_block(loop.pages, [&](std::uint32_t block, Word mask) {
    if (blocks >= enough_blocks) return add(block, mask);
    for (const std::uint32_t slot : SetBits(mask)) add(block, bit_at(slot));
  });
  starts_.push_back(copy_.cut());
  slices_ = copy_.seal();
}

void run_pieces(const Selection& selection, const PieceWork& work) {
  // Every SystemAccess is part of a SystemContext, which its schedule may change.
  auto* const context =
      const_cast<SystemContext*>(static_cast<const SystemContext*>(selection.access));
  // A query from a World, and a loop inside another par_each, run on the calling thread.
  const bool is_serial = context == nullptr || context->in_par_each != nullptr;
  const bool is_whole = !work.exact && work.order == nullptr &&
                        (is_serial || context->parallel_loop->executor == nullptr);
  const Loop whole(selection, is_whole ? Visits::slices : Visits::blocks);
  LoopState& loop = whole.cursor().loop();
  if (is_serial) {
    if (is_whole) return work.run(work.self, whole.cursor(), 0);
    Pieces pieces;
    work.exact ? pieces.cut_exactly(loop) : pieces.cut_in_order(loop, *work.order);
    for (std::size_t i = 0; i < pieces.size(); ++i) pieces.run(loop, work, i);
    return;
  }

  // Inside, nothing may read what the loop writes.
  loop.reads_back = false;
  loop.indexed = nullptr;
  ParallelLoop& parallel_loop = *context->parallel_loop;
  if (work.exact) {
    parallel_loop.pieces.cut_exactly(loop);
  } else if (work.order != nullptr) {
    parallel_loop.pieces.cut_in_order(loop, *work.order);
  } else if (parallel_loop.executor != nullptr) {
    parallel_loop.pieces.cut(loop);
  } else {
    parallel_loop.pieces.keep_whole(whole.cursor().rest());
  }
  const OnExit clear([&] { parallel_loop.clear(); });
  {
    // A loop that this one is nested in may have missed a lookup in an index while it was locked.
    State& state = state_of(*context->storage);
    const OnExit interrupt([&] {
      if (!state.locked && state.index_count != 0 && state.loops.load() > 1) state.restructure();
    });
    std::optional<ScopedLock> lock;
    if (context->runs_alone && !context->storage->locked) {
      lock.emplace(state, Lock::systems);
    }
    // Tells the system's queries to refuse the lookups that would race with this loop.
    const auto set_running = [&](bool running) {
      context->in_par_each = running ? &selection : nullptr;
      for (const TermInfo& term : selection.terms) {
        const auto hash = static_cast<unsigned char>(term.type->name_hash);
        if (term.writes) context->par_each_may_write[hash] = running;
      }
    };
    set_running(true);
    const OnExit finish([&] { set_running(false); });
    for (const TermInfo& term : selection.terms) {
      if (term.far_end == nullptr || !term.far_end->handed) continue;
      check_inside_par_each(*context, *term.far_end->type, term.far_end->writes, "Via");
    }
    // Event writers must not take their fast path, which appends straight to the queue.
    for (Channel& channel : context->channels) channel.expected_id = 0;
    parallel_loop.run(loop, work);
  }
  parallel_loop.merge(*context->storage->owner);
}

CommandQueue& buffered_actions() {
  ThreadBuffer* const buffer = ThreadBuffer::current();
  if (buffer == nullptr)
    fail("send: during par_each, only the loop's own callback may send events.");
  return buffer->actions();
}

}  // namespace inlay::detail
