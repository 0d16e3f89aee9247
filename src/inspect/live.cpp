#include "inspect/live.hpp"

#include <inlay/schedule/event_tap.hpp>

#include <cstdio>

#include "core/internal/changes.hpp"
#include "history/internal/recording.hpp"
#include "schedule/internal/report.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

using namespace std::chrono_literals;

/// How long after a request the page counts as open, and how long a job waits for the game.
constexpr auto page_timeout = 3s;
constexpr auto job_timeout = 5s;
/// A slow game's page is kept at least this fresh.
constexpr auto longest_snapshot_gap = 400ms;

/// Reserves the world for one inspector, until the returned token is destroyed.
std::shared_ptr<const void> claim_world(const World& world) {
  static std::mutex mutex;
  static std::map<std::uint64_t, std::weak_ptr<const void>> claims;
  const std::lock_guard lock(mutex);
  std::erase_if(claims, [](const auto& claim) { return claim.second.expired(); });
  auto token = std::make_shared<char>();
  if (!claims.emplace(world_id(world), token).second)
    fail("Inspector::start: this world already has an inspector.");
  return token;
}

std::string message_of([[maybe_unused]] const std::exception_ptr& thrown) {
  std::string message;
#if INLAY_EXCEPTIONS
  attempt([&] {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      message = error.what();
    }
  });
#endif
  return message.empty() ? "the game threw an exception." : message;
}

}  // namespace

LiveGame::LiveGame(World& world, const Schema& own_schema, InspectorOptions own_options)
    : schema(own_schema),
      options(std::move(own_options)),
      history_every(std::max(options.history_every, 1U)),
      world_(world, "Inspector"),
      states_(schema, options.history_bytes),
      edits_(world),
      hook_(world, {LifecycleEvent::tick_ending, LifecycleEvent::world_reset},
            [this](const LifecycleEvent& event) { on_lifecycle(event.kind); }),
      claim_(claim_world(world)) {}

std::uint64_t LiveGame::present_tick() const {
  const World& world = *world_;
  return world.has_resource<Time>() || options.schedule != nullptr ? tick_of(world)
                                                                   : ticks_allowed_;
}

void LiveGame::on_lifecycle(LifecycleEvent::Kind kind) {
  if (kind == LifecycleEvent::world_reset) {
    states_.note_reset(present_tick());
    events.forget_from(present_tick());
  } else if (is_watched_.load(std::memory_order_relaxed)) {
    events.add_tick(*world_, schema, states_.serial());
  }
}

bool LiveGame::update() {
  // A replay would run the systems that were switched off, so such a tick counts as an edit.
  if (last_tick_was_altered_ && world_.get() != nullptr) note_edit(*world_);
  if (is_watched_.load(std::memory_order_relaxed)) {
    World& world = *world_;
    require_idle(world, "Inspector::update");
    const Clock::time_point now = Clock::now();
    updated_at_ = now;
    states_.release_returned();
    const std::uint64_t passed = present_tick() - kept_tick_;
    const bool has_moved = passed != 0 || edits_.count() != kept_edits_;
    if (has_moved && (paused_ || passed >= history_every || now - kept_at_ > longest_snapshot_gap))
      static_cast<void>(catching([&] { keep_state(); }));
    run_jobs(world);
  }
  const bool runs = !paused_.load(std::memory_order_relaxed) || steps_due_ != 0;
  if (steps_due_ != 0) --steps_due_;
  ticks_allowed_ += runs ? 1 : 0;
  last_tick_was_altered_ = runs && !switched_.empty();
  return runs;
}

void LiveGame::run_jobs(World& world) {
  std::unique_lock lock(mutex_);
  // Only those that are there now, so that a stream of them cannot hold the game up.
  for (std::size_t count = jobs_.size(); count > 0 && !jobs_.empty(); --count) {
    const std::shared_ptr<Job> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    const std::exception_ptr thrown = attempt([&] { job->work(world); });
    lock.lock();
    job->result = thrown ? Result<void>(Error(message_of(thrown))) : Result<void>();
    job_done_.notify_all();
  }
  if (jobs_.empty() && Clock::now() > open_until_.load()) {
    is_watched_ = false;
    is_fresh_ = false;
  }
}

void LiveGame::keep_state() {
  kept_tick_ = present_tick();
  kept_edits_ = edits_.count();
  kept_at_ = Clock::now();
  is_recorded_ = is_recorded(*world_);
  states_.add(states_.capture(*world_, kept_tick_, failure_));
  is_fresh_ = true;
}

void LiveGame::note_change() {
  note_edit(*world_);
  // If the state cannot be kept, the next read says why.
  if (!catching([&] { keep_state(); })) is_fresh_ = false;
}

std::optional<KeptStates::Entry> LiveGame::try_capture() {
  std::optional<KeptStates::Entry> entry;
  static_cast<void>(catching([&] { entry = states_.capture(*world_, present_tick(), failure_); }));
  return entry;
}

void LiveGame::move_on() {
  set_failure({});
  states_.forget_redo_points();
}

void LiveGame::set_failure(std::string message) {
  const std::lock_guard lock(mutex_);
  failure_ = std::move(message);
}

void LiveGame::note_failure(const std::exception_ptr& thrown) {
  const std::string system =
      options.schedule != nullptr ? system_that_threw(*options.schedule, thrown) : "";
  const std::string message =
      (system.empty() ? "" : "system " + in_quotes(system) + ": ") + message_of(thrown);
  std::fprintf(stderr, "inspector: paused at tick %s, which failed: %s\n",
               std::to_string(present_tick()).c_str(), message.c_str());
  states_.add_latest_as_undo_point("the tick that failed");
  paused_ = true;
  steps_due_ = 0;
  set_failure(message);
  note_change();
}

void LiveGame::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  job_done_.notify_all();
}

void LiveGame::note_request() noexcept {
  open_until_ = Clock::now() + page_timeout;
  if (!is_watched_.exchange(true)) updated_at_ = Clock::now();
}

double LiveGame::seconds_since_update() const noexcept {
  return std::chrono::duration<double>(Clock::now() - updated_at_.load()).count();
}

JsonDoc LiveGame::status() {
  JsonDoc undo = states_.undo_points();
  JsonDoc redo = states_.redo_points();
  const std::lock_guard lock(mutex_);
  return {{"paused", paused_.load()},
          {"history_every", history_every.load()},
          {"failure", failure_.empty() ? JsonDoc() : JsonDoc(failure_)},
          {"recording", is_recorded_.load()},
          {"switched", switched_},
          {"undo", std::move(undo)},
          {"redo", std::move(redo)}};
}

void LiveGame::run(std::function<void(World&)> work) {
  const auto job = std::make_shared<Job>(Job{std::move(work)});
  std::unique_lock lock(mutex_);
  jobs_.push_back(job);
  note_request();
  job_done_.wait_for(lock, job_timeout, [&] { return job->result || stopped_; });
  if (std::erase(jobs_, job) != 0) fail("the game is not calling Inspector::update.");
  // It has begun, and may refer to its caller's variables.
  job_done_.wait(lock, [&] { return job->result.has_value(); });
  job->result->value();
}

void LiveGame::ensure_fresh() {
  if (!is_fresh_) run([this](World&) { keep_state(); });
}

std::vector<KeptTick> LiveGame::ticks() {
  ensure_fresh();
  return states_.ticks();
}

WorldAtTick LiveGame::open(std::optional<std::uint64_t> tick, Side side) {
  ensure_fresh();
  return states_.open(tick, side);
}

void LiveGame::edit(const std::string& change, const std::function<bool(World&)>& work) {
  run([&](World& world) {
    std::optional<KeptStates::Entry> before = try_capture();
    bool has_changed = true;
    Result<void> accepted;
    const std::exception_ptr thrown =
        attempt([&] { accepted = catching([&] { has_changed = work(world); }); });
    if (before && accepted && has_changed) {
      states_.add_undo_point(std::move(*before), change);
      states_.forget_redo_points();
    }
    // Even a refusal counts, since it may have come from an observer, after the change.
    note_change();
    if (thrown) std::rethrow_exception(thrown);
    accepted.value();
  });
}

void LiveGame::restore(const KeptStates::Entry& entry) {
  ticks_allowed_ = entry.extra.tick;
  states_.restore(entry, *world_);
  set_failure(entry.extra.failure);
}

void LiveGame::undo(std::optional<std::uint64_t> id) {
  run([&](World&) {
    const KeptStates::Entry point = states_.take_undo_point(id);
    if (auto undone = try_capture()) states_.add_redo_point(std::move(*undone), point.extra.change);
    paused_ = true;
    events.forget_from(point.extra.tick, point.extra.serial);
    restore(point);
    note_change();
  });
}

void LiveGame::redo() {
  run([&](World&) {
    const KeptStates::Entry point = states_.take_redo_point();
    if (auto before = try_capture()) states_.add_undo_point(std::move(*before), point.extra.change);
    restore(point);
    note_change();
  });
}

void LiveGame::pause(bool wanted) {
  run([&](World&) {
    paused_ = wanted;
    keep_state();
    if (!wanted) move_on();
  });
}

void LiveGame::step() {
  run([&](World&) {
    paused_ = true;
    ++steps_due_;
    move_on();
  });
  // By the next update, the tick has run and has been kept.
  run([](World&) {});
}

void LiveGame::go_back(std::uint64_t tick) {
  ensure_fresh();
  edit("going back to tick " + std::to_string(tick), [&](World&) {
    restore(*states_.find(tick));
    return true;
  });
}

void LiveGame::switch_system(const std::string& name, bool on) {
  if (options.schedule == nullptr) fail("the inspector was given no schedule.");
  run([&](World&) {
    const System system = options.schedule->system(name);
    const std::lock_guard lock(mutex_);
    if (system.paused() == on && !switched_.insert(name).second) switched_.erase(name);
    on ? system.resume() : system.pause();
  });
}

}  // namespace inlay::detail
