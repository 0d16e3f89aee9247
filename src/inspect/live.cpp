#include "inspect/live.hpp"

#include <inlay/schedule/event_tap.hpp>

#include <algorithm>

#include "core/internal/changes.hpp"
#include "io/internal/tables.hpp"
#include "reflect/internal/value_text.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

using namespace std::chrono_literals;

/// How long after a request the page counts as open, and how long a job waits for the game.
constexpr auto attention_span = 3s;
constexpr auto job_patience = 5s;
/// A slow game's page is kept at least this fresh.
constexpr auto longest_wait = 400ms;
constexpr std::size_t most_snapshots = 2000;
constexpr std::size_t most_events = 300;
constexpr std::size_t most_events_of_a_kind = 16;

std::string json_id(EventId id) {
  return id ? json_string(std::to_string(id.origin) + ':' + std::to_string(id.counter)) : "null";
}

/// A token of which each world has one at a time.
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

}  // namespace

LiveGame::LiveGame(World& world, const Schema& own_schema, InspectorOptions own_options)
    : schema(own_schema),
      options(std::move(own_options)),
      history_every(std::max(options.history_every, 1U)),
      world_(world, "Inspector"),
      edits_(world),
      event_watcher_(world, {LifecycleEvent::tick_ending},
                     [this](const LifecycleEvent&) { note_events(); }),
      claim_(claim_world(world)) {}

std::uint64_t LiveGame::present_tick(const World& world) const {
  return world.has_resource<Time>() || options.schedule != nullptr ? tick_of(world)
                                                                   : ticks_allowed_;
}

bool LiveGame::update() {
  // A replay would run the systems that were switched off, so it needs what came of such a tick.
  if (last_tick_was_altered_ && world_.get() != nullptr) note_edit(*world_);
  if (needs_attention_.load(std::memory_order_relaxed)) {
    World& world = *world_;
    require_idle(*world_, "Inspector::update");
    const std::uint64_t passed = present_tick(world) - kept_tick_;
    const bool has_moved = passed != 0 || edits_.count() != kept_edits_;
    if (has_moved &&
        (paused || passed >= history_every || Clock::now() - kept_at_ > longest_wait)) {
      static_cast<void>(catching([&] { take_snapshot(world); }));
    }
    run_jobs(world);
  }
  const bool runs = !paused.load(std::memory_order_relaxed) || steps_due_ != 0;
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
    Result<std::string> outcome = Error("the game threw an exception.");
    const std::exception_ptr thrown = attempt([&] {
      if (const Result<void> ran = catching([&] { outcome = job->work(world); }); !ran)
        outcome = ran.error();
    });
    if (job->edits) note_edit(world);
    lock.lock();
    is_fresh_ = is_fresh_ && !job->edits;
    job->outcome = std::move(outcome);
    job->done = true;
    job_done_.notify_all();
    if (thrown) std::rethrow_exception(thrown);
  }
  if (jobs_.empty() && Clock::now().time_since_epoch().count() > open_until_) {
    needs_attention_ = false;
    is_fresh_ = false;
  }
}

void LiveGame::take_snapshot(World& world) {
  kept_tick_ = present_tick(world);
  kept_edits_ = edits_.count();
  kept_at_ = Clock::now();
  Snapshot snapshot;
  std::shared_ptr<const std::string> save;
  if (!catching([&] { snapshot = world.snapshot(); }))
    save = std::make_shared<const std::string>(*save_bytes(world, schema, {.compress = false}));

  const std::lock_guard lock(mutex_);
  const auto& entries = history_.entries();
  // If the game has gone back, the ticks that it undid are dropped.
  while (!entries.empty() && entries.back().extra.tick >= kept_tick_) history_.pop_back();
  history_.push_back(std::move(snapshot));
  history_.set_extra(entries.size() - 1, {kept_tick_, save}, save ? save->size() : 0);
  history_.trim(options.history_bytes, most_snapshots, 2);
  is_fresh_ = true;
}

void LiveGame::note_events() {
  if (!needs_attention_.load(std::memory_order_relaxed)) return;
  std::vector<std::pair<EventId, std::string>> found;
  for (const ColumnView column : all_columns(*world_)) {
    if (!is_queue(column.type()) || column.resource() == nullptr) continue;
    const ColumnIdentity kept = registry_of(schema).identify(column.type());
    if (kept.subject == nullptr) continue;
    const Shape& queue = *auxiliary_of(*kept.subject, kept.role);
    const Shape& list = shape_of(*events_field(queue).type);
    const void* const values = field_of(events_field(queue), column.resource());
    const EventLog& log = log_in(queue, column.resource());
    const auto first = static_cast<std::size_t>(log.settled - log.first);
    const std::string type = kept.role == StorageRole::events
                                 ? kept.subject->name()
                                 : TableKey{kept.subject->name(), kept.role, {}}.name();
    for (std::size_t i = first;
         i < std::min(length_of(list, values), first + most_events_of_a_kind); ++i) {
      const Envelope envelope = envelope_at(log, log.first + i);
      std::string text;
      static_cast<void>(catching(
          [&] { text = text_of(inner_of(list), element_of(list, values, i)).substr(0, 300); }));
      found.emplace_back(envelope.id, json_object({{"id", json_id(envelope.id)},
                                                   {"cause", json_id(envelope.cause)},
                                                   {"tick", std::to_string(envelope.tick)},
                                                   {"sender", std::to_string(envelope.sender)},
                                                   {"type", json_string(type)},
                                                   {"value", json_string(text)}}));
    }
  }
  if (found.empty()) return;
  std::ranges::sort(found);
  const std::lock_guard lock(mutex_);
  for (auto& [id, event] : found) events_.push_back(std::move(event));
  while (events_.size() > most_events) events_.pop_front();
}

void LiveGame::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  job_done_.notify_all();
}

void LiveGame::note_request() noexcept {
  open_until_ = (Clock::now() + attention_span).time_since_epoch().count();
  needs_attention_ = true;
}

std::string LiveGame::run(bool edits, std::function<std::string(World&)> work) {
  const auto job = std::make_shared<Job>(Job{std::move(work), edits});
  std::unique_lock lock(mutex_);
  jobs_.push_back(job);
  note_request();
  job_done_.wait_for(lock, job_patience, [&] { return job->done || stopped_; });
  if (std::erase(jobs_, job) != 0) fail("the game is not calling Inspector::update.");
  // It has begun, and may refer to its caller's variables.
  job_done_.wait(lock, [&] { return job->done; });
  return *job->outcome;
}

LiveGame::HistoryEntry LiveGame::entry_at(std::optional<std::uint64_t> tick) {
  std::unique_lock lock(mutex_);
  if (!is_fresh_) {
    lock.unlock();
    run(false, [this](World& world) { return take_snapshot(world), std::string(); });
    lock.lock();
  }
  if (!tick) return history_.entries().back();
  for (const HistoryEntry& entry : history_.entries()) {
    if (entry.extra.tick == *tick) return entry;
  }
  fail("no state is kept of tick " + std::to_string(*tick) + '.');
}

void LiveGame::restore_entry(const HistoryEntry& entry, World& world) const {
  const LoadOptions as_restore{
      .max_bytes = UINT64_MAX / 2, .max_slots = UINT32_MAX, .keep_transients = true};
  entry.extra.save ? load_bytes(world, schema, *entry.extra.save, as_restore).value()
                   : world.restore(entry.snapshot);
}

std::vector<std::uint64_t> LiveGame::ticks() {
  entry_at({});
  const std::lock_guard lock(mutex_);
  std::vector<std::uint64_t> all;
  all.reserve(history_.entries().size());
  for (const HistoryEntry& entry : history_.entries()) all.push_back(entry.extra.tick);
  return all;
}

Scene LiveGame::open(std::optional<std::uint64_t> tick, std::size_t side) {
  const HistoryEntry entry = entry_at(tick);
  restore_entry(entry, mirrors_[side]);
  return {mirrors_[side], schema, entry.extra.tick};
}

void LiveGame::pause(bool wanted) {
  run(false, [&](World& world) {
    paused = wanted;
    take_snapshot(world);
    return std::string();
  });
}

void LiveGame::step() {
  run(false, [&](World&) {
    paused = true;
    ++steps_due_;
    return std::string();
  });
  // By the next update, the tick has run and has been kept.
  run(false, [](World&) { return std::string(); });
}

void LiveGame::go_back(std::uint64_t tick) {
  run(true, [&, entry = entry_at(tick)](World& world) {
    restore_entry(entry, world);
    ticks_allowed_ = entry.extra.tick;
    return std::string();
  });
}

void LiveGame::switch_system(const std::string& name, bool on) {
  if (options.schedule == nullptr) fail("the inspector was given no schedule.");
  run(false, [&](World&) {
    const System system = options.schedule->system(name);
    if (system.paused() == on && !switched_.insert(name).second) switched_.erase(name);
    on ? system.resume() : system.pause();
    return std::string();
  });
}

std::string LiveGame::recent_events() {
  const std::lock_guard lock(mutex_);
  return json_object(
      {{"events", json_list(events_, [](const std::string& event) { return event; })}});
}

}  // namespace inlay::detail
