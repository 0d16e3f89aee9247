#include <inlay/history/timeline.hpp>
#include <inlay/schedule/event_tap.hpp>

#include "core/internal/changes.hpp"
#include "history/internal/edit_counter.hpp"
#include "history/internal/inputs.hpp"
#include "support/attempt.hpp"

namespace inlay {

using namespace detail;

Timeline::Timeline(World& world, Step step, TimelineOptions options)
    : world_(world, "Timeline"),
      edit_counter_(std::make_shared<EditCounter>(world)),
      step_(std::move(step)),
      options_(options),
      moments_(1),
      first_tick_(tick_of(world)),
      tick_(first_tick_) {
  keep(0, world.snapshot());
}

std::size_t Timeline::position_of(std::uint64_t tick, bool of_inputs, const char* call) const {
  if (tick >= first_tick_ && tick <= last_tick() && !(of_inputs && tick == last_tick())) {
    return static_cast<std::size_t>(tick - first_tick_);
  }
  fail(std::string(call) + ": the timeline has no " + (of_inputs ? "inputs for " : "") + "tick " +
       std::to_string(tick) + ". It holds " + std::to_string(first_tick_) + " to " +
       std::to_string(last_tick()) + '.');
}

/// `state` is that of the world now.
void Timeline::keep(std::size_t position, Snapshot state) {
  Moment& moment = moments_[position];
  moment.state = std::move(state);
  bytes_ -= moment.bytes;
  moment.bytes =
      sizeof moment +
      memory_beyond(moment.state, position != 0 ? moments_[position - 1].state : Snapshot());
  bytes_ += moment.bytes;
  edits_ = edit_counter_->count();
}

void Timeline::keep_inputs(Moment& moment, Inputs inputs) noexcept {
  moment.inputs = std::move(inputs);
  bytes_ -= moment.input_bytes;
  bytes_ += moment.input_bytes = memory_of(moment.inputs);
}

void Timeline::drop_future() noexcept {
  for (; last_tick() > tick_; moments_.pop_back())
    bytes_ -= moments_.back().bytes + moments_.back().input_bytes;
}

void Timeline::forget_before(std::uint64_t tick) noexcept {
  while (first_tick_ + 1 < tick_ &&
         (first_tick_ < tick || moments_.size() - 1 > options_.max_ticks ||
          bytes_ > options_.max_bytes)) {
    bytes_ -= moments_[0].bytes + moments_[0].input_bytes + moments_[1].bytes;
    moments_.pop_front();
    ++first_tick_;
    bytes_ += moments_[0].bytes = sizeof(Moment) + memory_beyond(moments_[0].state, {});
  }
}

void Timeline::run_tick(const Inputs& inputs) {
  const std::exception_ptr thrown = attempt([&] {
    inputs.apply(*world_);
    step_(*world_);
  });
  if (!thrown) return;
  go_to(tick_);
  std::rethrow_exception(thrown);
}

void Timeline::append(Inputs inputs, bool stepped) {
  Snapshot state = world_->snapshot();
  drop_future();
  keep_inputs(moments_.back(), std::move(inputs));
  moments_.back().stepped = stepped;
  moments_.emplace_back();
  keep(moments_.size() - 1, std::move(state));
  ++tick_;
  forget_before(0);
}

void Timeline::advance(Inputs inputs) {
  if (!step_) fail("advance: this Timeline has no step. Give it one, or call checkpoint.");
  require_idle(*world_, "advance");
  if (edits_ != edit_counter_->count())
    keep(position_of(tick_, false, "advance"), world_->snapshot());
  run_tick(inputs);
  append(std::move(inputs), true);
}

void Timeline::checkpoint() { append({}, false); }

void Timeline::go_to(std::uint64_t tick) {
  world_->restore(moments_[position_of(tick, false, "go_to")].state);
  tick_ = tick;
  edits_ = edit_counter_->count();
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
  return moments_[position_of(tick, true, "inputs")].inputs;
}

void Timeline::set_inputs(std::uint64_t tick, Inputs inputs) {
  Moment& moment = moments_[position_of(tick, true, "set_inputs")];
  if (!moment.stepped)
    fail("set_inputs: no tick was run from " + std::to_string(tick) + ", but a checkpoint made.");
  keep_inputs(moment, std::move(inputs));
}

const Snapshot& Timeline::snapshot(std::uint64_t tick) const {
  return moments_[position_of(tick, false, "snapshot")].state;
}

void Timeline::rerun(std::uint64_t from) {
  static_cast<void>(position_of(from, false, "rerun"));
  go_to(from);
  // If a tick throws, the future that did not come about goes.
  const OnExit tidy([this] { drop_future(), forget_before(0); });
  while (tick_ < last_tick()) {
    const auto position = static_cast<std::size_t>(tick_ - first_tick_);
    // The old state goes first, so that the new one takes its memory.
    moments_[position + 1].state = {};
    if (moments_[position].stepped) run_tick(moments_[position].inputs);
    keep(position + 1, world_->snapshot());
    ++tick_;
    // A rerun may be far larger than the run that it replaces.
    if (bytes_ > options_.max_bytes) forget_before(0);
  }
}

}  // namespace inlay
