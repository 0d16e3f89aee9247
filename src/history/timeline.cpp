#include <inlay/history/timeline.hpp>
#include <inlay/schedule/event_tap.hpp>

#include <algorithm>

#include "core/internal/changes.hpp"
#include "history/internal/edit_counter.hpp"
#include "history/internal/inputs.hpp"
#include "history/internal/snapshot_history.hpp"
#include "support/attempt.hpp"

namespace inlay {

using namespace detail;

struct detail::TimelineState {
  /// How the next tick came from a snapshot.
  struct Transition {
    Inputs inputs = {};
    /// False for a checkpoint, where no step ran.
    bool stepped = false;
  };

  void set_transition(std::size_t position, Inputs inputs, bool stepped) noexcept {
    const std::size_t bytes = memory_of(inputs);
    history.set_extra(position, {std::move(inputs), stepped}, bytes);
  }

  /// Notes that the world equals the snapshot of the present tick.
  void mark_unedited() noexcept { edits = edit_counter->count(); }

  WorldRef world;
  std::shared_ptr<const EditCounter> edit_counter;
  Step step;
  TimelineOptions options;
  /// One entry for each tick from the first.
  SnapshotHistory<Transition> history = {};
  std::uint64_t edits = 0;
};

Timeline::Timeline(World& world, Step step, TimelineOptions options)
    : state_(new TimelineState{
          {world, "Timeline"}, std::make_shared<EditCounter>(world), std::move(step), options}),
      first_tick_(tick_of(world)),
      tick_(first_tick_) {
  state_->history.push_back(world.snapshot());
}

Timeline::Timeline(const Timeline& other)
    : state_(other.state_ ? std::make_unique<TimelineState>(*other.state_) : nullptr),
      first_tick_(other.first_tick_),
      tick_(other.tick_) {}
Timeline::Timeline(Timeline&& other) noexcept = default;
Timeline& Timeline::operator=(Timeline&& other) noexcept = default;
Timeline::~Timeline() = default;

TimelineState& Timeline::state() const {
  if (!state_) fail("this Timeline has been moved from.");
  return *state_;
}

std::uint64_t Timeline::last_tick() const noexcept {
  return first_tick_ + (state_ ? state_->history.entries().size() - 1 : 0);
}

std::size_t Timeline::bytes() const noexcept { return state_ ? state_->history.bytes() : 0; }

std::size_t Timeline::position_of(std::uint64_t tick, bool of_inputs, const char* call) const {
  if (tick >= first_tick_ && tick <= last_tick() && !(of_inputs && tick == last_tick())) {
    return static_cast<std::size_t>(tick - first_tick_);
  }
  fail(std::string(call) + ": the timeline has no " + (of_inputs ? "inputs for " : "") + "tick " +
       std::to_string(tick) + ". It holds " + std::to_string(first_tick_) + " to " +
       std::to_string(last_tick()) + '.');
}

void Timeline::drop_future() noexcept {
  while (last_tick() > tick_) state_->history.pop_back();
}

void Timeline::forget_before(std::uint64_t tick) noexcept {
  if (!state_) return;
  const std::uint64_t last = last_tick();
  const auto most_ticks = static_cast<std::size_t>(std::min<std::uint64_t>(
      state_->options.max_ticks, last - std::clamp(tick, first_tick_, last)));
  // The future, the present and the tick before it always stay.
  first_tick_ += state_->history.trim(state_->options.max_bytes, most_ticks + 1,
                                      static_cast<std::size_t>(last - tick_) + 2);
}

void Timeline::run_tick(const Inputs& inputs) {
  const std::exception_ptr thrown = attempt([&] {
    inputs.apply(*state_->world);
    state_->step(*state_->world);
  });
  if (!thrown) return;
  go_to(tick_);
  std::rethrow_exception(thrown);
}

void Timeline::append(Inputs inputs, bool stepped) {
  Snapshot present = state().world->snapshot();
  drop_future();
  state_->set_transition(state_->history.entries().size() - 1, std::move(inputs), stepped);
  state_->history.push_back(std::move(present));
  state_->mark_unedited();
  ++tick_;
  forget_before(0);
}

void Timeline::advance(Inputs inputs) {
  if (!state().step) fail("advance: this Timeline has no step. Give it one, or call checkpoint.");
  require_idle(*state_->world, "advance");
  // The tick runs from the edited world, so that is what a rerun must start from.
  if (state_->edits != state_->edit_counter->count()) {
    state_->history.set_snapshot(position_of(tick_, false, "advance"), state_->world->snapshot());
    state_->mark_unedited();
  }
  run_tick(inputs);
  append(std::move(inputs), true);
}

void Timeline::checkpoint() { append({}, false); }

void Timeline::go_to(std::uint64_t tick) {
  state().world->restore(state().history.entries()[position_of(tick, false, "go_to")].snapshot);
  tick_ = tick;
  state_->mark_unedited();
}

bool Timeline::undo() {
  if (tick_ == first_tick_) return false;
  go_to(tick_ - 1);
  return true;
}

bool Timeline::redo() {
  if (tick_ == last_tick()) return false;
  go_to(tick_ + 1);
  return true;
}

const Inputs& Timeline::inputs(std::uint64_t tick) const {
  return state().history.entries()[position_of(tick, true, "inputs")].extra.inputs;
}

void Timeline::set_inputs(std::uint64_t tick, Inputs inputs) {
  const std::size_t position = position_of(tick, true, "set_inputs");
  if (!state().history.entries()[position].extra.stepped)
    fail("set_inputs: no tick was run from " + std::to_string(tick) + ", but a checkpoint made.");
  state_->set_transition(position, std::move(inputs), true);
}

const Snapshot& Timeline::snapshot(std::uint64_t tick) const {
  return state().history.entries()[position_of(tick, false, "snapshot")].snapshot;
}

void Timeline::rerun(std::uint64_t from) {
  static_cast<void>(position_of(from, false, "rerun"));
  go_to(from);
  // If a tick throws, the ticks after it are dropped, since they no longer follow from it.
  const OnExit tidy([this] { drop_future(), forget_before(0); });
  auto& history = state_->history;
  while (tick_ < last_tick()) {
    const auto position = static_cast<std::size_t>(tick_ - first_tick_);
    // The old snapshot is freed first, so that the new one reuses its memory.
    history.set_snapshot(position + 1, {});
    const auto& transition = history.entries()[position].extra;
    if (transition.stepped) run_tick(transition.inputs);
    history.set_snapshot(position + 1, state_->world->snapshot());
    state_->mark_unedited();
    ++tick_;
    // A rerun may be far larger than the run that it replaces.
    if (history.bytes() > state_->options.max_bytes) forget_before(0);
  }
}

}  // namespace inlay
