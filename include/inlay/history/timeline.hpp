#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/history/inputs.hpp>

#include <memory>

namespace inlay {
namespace detail {
struct TimelineState;
}

struct TimelineOptions {
  /// The oldest ticks are forgotten to stay within both. The present and the tick before it are
  /// always kept. The bytes are those of snapshots and inputs, with the strings and containers in
  /// their values. A class that hides its heap, as with private members, needs Traits::heap_bytes.
  std::size_t max_bytes = std::size_t{256} << 20;
  std::size_t max_ticks = 3600;
};

/// A world's recent past: a snapshot for each tick, and the inputs that led from each to the next.
/// Its memory follows what changed. Ticks are numbered from the world's Time::tick at the start.
///
/// It follows a world that is moved. Its calls throw where `snapshot` and `restore` would, and on a
/// tick that it does not hold. If the step throws, the world goes back to the start of that tick.
///
///     inlay::Timeline timeline(world, step);
///     for (int i = 0; i < 10; ++i) timeline.advance(inputs);
///     timeline.set_inputs(4, corrected);
///     timeline.rerun(4);  // the world is at tick 10 again, as if tick 4 had had those inputs
class Timeline {
 public:
  /// An editor, which only makes checkpoints, needs no step.
  explicit Timeline(World& world, Step step = {}, TimelineOptions options = {});

  /// A copy has its own history of the same world.
  Timeline(const Timeline& other);
  Timeline& operator=(const Timeline& other) { return *this = Timeline(other); }
  /// `other` is left holding no ticks.
  Timeline(Timeline&& other) noexcept;
  Timeline& operator=(Timeline&& other) noexcept;
  ~Timeline();

  /// Applies the inputs and runs one tick. If the world had gone back, its old future is dropped.
  void advance(Inputs inputs = {});

  /// Takes the world as it is now for the next tick, without running one: call it after each action
  /// that `undo` should take back, or after each tick that you run yourself.
  void checkpoint();

  /// Restores a tick. Later ones are kept until the next advance or checkpoint.
  void go_to(std::uint64_t tick);

  /// Each goes one tick, and is false if there is none.
  bool undo();
  bool redo();

  /// The inputs that were applied in the state of `tick`, which is before `last_tick`.
  [[nodiscard]] const Inputs& inputs(std::uint64_t tick) const;
  /// Replaces them. Nothing runs until `rerun`.
  void set_inputs(std::uint64_t tick, Inputs inputs);

  /// Goes back to a tick, and runs forward to `last_tick` with the inputs as they are now.
  /// Checkpoints and other edits since that tick are not made again.
  void rerun(std::uint64_t from);

  /// Forgets the ticks before this one, but never the one before the present.
  void forget_before(std::uint64_t tick) noexcept;

  /// The one that the world is at.
  [[nodiscard]] std::uint64_t tick() const noexcept { return tick_; }
  [[nodiscard]] std::uint64_t first_tick() const noexcept { return first_tick_; }
  [[nodiscard]] std::uint64_t last_tick() const noexcept;

  [[nodiscard]] const Snapshot& snapshot(std::uint64_t tick) const;

  /// What counts against `max_bytes`.
  [[nodiscard]] std::size_t bytes() const noexcept;

 private:
  [[nodiscard]] detail::TimelineState& state() const;
  [[nodiscard]] std::size_t position_of(std::uint64_t tick, bool of_inputs, const char* call) const;
  void run_tick(const Inputs& inputs);
  void append(Inputs inputs, bool stepped);
  void drop_future() noexcept;

  /// Null once it has been moved from.
  std::unique_ptr<detail::TimelineState> state_;
  std::uint64_t first_tick_;
  std::uint64_t tick_;
};

}  // namespace inlay
