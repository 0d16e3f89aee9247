#include "schedule/splitter.hpp"

#include <algorithm>

#include "core/state.hpp"
#include "support/attempt.hpp"

#include "schedule/system_record.hpp"

namespace inlay::detail {
namespace {

/// With fewer blocks than this, they are cut too, so that a few costly entities are still shared.
constexpr std::size_t enough_blocks = 16;
constexpr std::size_t enough_pages = 128;
/// More than one each, so that a slow stretch leaves no thread idle for long.
constexpr std::size_t stretches_per_thread = 16;

std::size_t divide_up(std::size_t count, std::size_t by) noexcept { return (count + by - 1) / by; }

template <class Visit>
void each_block(const Loop& loop, Visit visit) {
  std::uint32_t block = 0;
  Word mask = 0;
  for (MatchCursor cursor = loop.cursor(); cursor.next(block, mask);) {
    if (mask != 0) visit(block, mask);
  }
}

/// One par_each of a system.
class Split {
 public:
  Split(SystemContext& context, const Loop& loop, const PieceWork& work) noexcept
      : context_(context), splitter_(*context.splitter), loop_(loop), work_(work) {}

  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;

  ~Split() {
    for (Splitter::Stretch& stretch : used()) {
      stretch.buffer.clear();
      stretch.failure = nullptr;
    }
  }

  void run() {
    const std::size_t count = splitter_.pieces.size();
    const std::size_t threads = splitter_.executor != nullptr ? splitter_.executor->threads() : 1;
    const std::size_t most_stretches = 1 + std::min(threads * stretches_per_thread, most_pieces);
    if (splitter_.stretches.size() < most_stretches) splitter_.stretches.resize(most_stretches);
    if (threads <= 1 || count <= 1) return run_stretch(0, 0, count);

    // The first pieces tell whether the rest are worth waking other threads for.
    const std::size_t tried = splitter_.min_saving > 0 ? divide_up(count, 64) : 0;
    if (tried != 0) {
      const Clock::time_point start = Clock::now();
      run_stretch(0, 0, tried);
      const double rest = seconds_between(start, Clock::now()) *
                          static_cast<double>(count - tried) / static_cast<double>(tried);
      if (rest - rest / static_cast<double>(threads) < splitter_.min_saving) {
        return run_stretch(0, tried, count);
      }
    }
    if (splitter_.stretches[0].failure) return;
    const std::size_t tasks = std::min(count - tried, most_stretches - 1);
    used_ = 1 + tasks;
    const auto task = [&](std::size_t i) {
      run_stretch(1 + i, tried + (count - tried) * i / tasks,
                  tried + (count - tried) * (i + 1) / tasks);
    };
    splitter_.executor->run(tasks, Executor::Task(&task));
  }

  /// A loop that throws keeps none of its commands and events, however far each thread had got.
  void merge() {
    for (const Splitter::Stretch& stretch : used()) {
      if (stretch.failure) std::rethrow_exception(stretch.failure);
    }
    for (Splitter::Stretch& stretch : used()) stretch.buffer.merge(*context_.storage->owner);
  }

 private:
  [[nodiscard]] std::span<Splitter::Stretch> used() const noexcept {
    return std::span(splitter_.stretches).first(std::min(used_, splitter_.stretches.size()));
  }

  void run_stretch(std::size_t number, std::size_t first, std::size_t end) noexcept {
    Splitter::Stretch& stretch = splitter_.stretches[number];
    if (stretch.failure) return;
    const ThreadBuffer::Scope scope(stretch.buffer, *context_.storage, splitter_.lending);
    stretch.failure = attempt([&] {
      for (std::size_t i = first; i < end; ++i) {
        work_.run(work_.self, loop_, splitter_.pieces[i], i);
      }
    });
  }

  SystemContext& context_;
  Splitter& splitter_;
  const Loop& loop_;
  const PieceWork& work_;
  std::size_t used_ = 1;
};

}  // namespace

void Pieces::keep_whole(const Loop& loop) {
  words_ = loop.list();
  starts_.assign({0, loop.list_size()});
}

void Pieces::cut(const Loop& loop) {
  words_ = loop.list();
  starts_.clear();
  for (std::size_t at = 0; at < loop.list_size(); at += 2 + count_bits(words_[at + 1])) {
    starts_.push_back(at);
  }
  const std::size_t pages = starts_.size();
  if (pages < enough_pages) return cut_exactly(loop);
  const std::size_t count = std::min(pages, most_pieces);
  for (std::size_t i = 0; i < count; ++i) starts_[i] = starts_[pages * i / count];
  starts_.resize(count);
  starts_.push_back(loop.list_size());
}

void Pieces::cut_exactly(const Loop& loop) {
  std::size_t blocks = 0;
  std::size_t entities = 0;
  each_block(loop, [&](std::uint32_t, Word mask) {
    if (++blocks < enough_blocks) entities += count_bits(mask);
  });
  starts_.clear();
  copy_.clear();
  const std::size_t per_piece =
      blocks < enough_blocks ? divide_up(entities, 64) : divide_up(blocks, most_pieces);
  std::size_t room = 0;
  const auto add = [&](std::uint32_t block, Word mask) {
    if (room == 0) {
      starts_.push_back(copy_.size());
      room = per_piece;
    }
    --room;
    append(block, mask);
  };
  each_block(loop, [&](std::uint32_t block, Word mask) {
    if (blocks >= enough_blocks) return add(block, mask);
    for (const std::uint32_t slot : SetBits(mask)) add(block, bit_at(slot));
  });
  starts_.push_back(copy_.size());
  words_ = copy_.data();
}

void Pieces::append(std::uint32_t block, Word mask) {
  if (copy_.size() == starts_.back() || copy_[header_] != block >> 6) {
    header_ = copy_.size();
    copy_.insert(copy_.end(), {block >> 6, 0});
  }
  if (has_bit(copy_[header_ + 1], block)) {
    copy_.back() |= mask;
  } else {
    copy_[header_ + 1] |= bit_at(block);
    copy_.push_back(mask);
  }
}

void run_pieces(const Selection& selection, ColumnHead** columns, const PieceWork& work) {
  Loop loop(selection, columns);
  // Every SystemAccess is part of a SystemContext, which its schedule may change.
  auto* const context =
      const_cast<SystemContext*>(static_cast<const SystemContext*>(selection.access));
  if (context == nullptr || context->splitting != nullptr) {
    if (!work.exact) return work.run(work.self, loop, loop.cursor(), 0);
    Pieces pieces;
    pieces.cut_exactly(loop);
    for (std::size_t i = 0; i < pieces.size(); ++i) work.run(work.self, loop, pieces[i], i);
    return;
  }

  loop.ignore_indexes();
  Splitter& splitter = *context->splitter;
  if (work.exact) {
    splitter.pieces.cut_exactly(loop);
  } else if (splitter.executor != nullptr) {
    splitter.pieces.cut(loop);
  } else {
    splitter.pieces.keep_whole(loop);
  }
  Split split(*context, loop, work);
  {
    std::optional<ScopedLock> lock;
    if (context->runs_alone && !context->storage->locked) {
      lock.emplace(state_of(*context->storage), Lock::systems);
    }
    const auto announce = [&](bool running) {
      context->splitting = running ? &selection : nullptr;
      for (const TermInfo& term : selection.terms) {
        const auto hash = static_cast<unsigned char>(term.type->name_hash);
        if (term.writes) context->split_may_write[hash] = running;
      }
    };
    announce(true);
    const OnExit finish([&] { announce(false); });
    for (const TermInfo& term : selection.terms) {
      if (term.far_end == nullptr || !term.far_end->handed) continue;
      check_beside_split(*context, *term.far_end->type, term.far_end->writes, "Via");
    }
    // The writers must not take their quick way, which goes straight to the queue.
    for (Channel& channel : context->channels) channel.expected_id = 0;
    split.run();
  }
  split.merge();
}

CommandQueue& buffered_actions() {
  ThreadBuffer* const buffer = ThreadBuffer::current();
  if (buffer == nullptr)
    fail("send: during par_each, only the loop's own callback may send events.");
  return buffer->actions();
}

}  // namespace inlay::detail
