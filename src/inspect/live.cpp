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
constexpr auto page_timeout = 3s;
constexpr auto job_timeout = 5s;
/// A slow game's page is kept at least this fresh.
constexpr auto longest_snapshot_gap = 400ms;
constexpr std::size_t most_snapshots = 2000;
constexpr std::size_t most_events = 300;
constexpr std::size_t most_events_of_a_kind = 16;

JsonDoc json_id(EventId id) {
  return id ? JsonDoc(std::to_string(id.origin) + ':' + std::to_string(id.counter)) : JsonDoc();
}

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
  // A replay would run the systems that were switched off, so such a tick counts as an edit.
  if (last_tick_was_altered_ && world_.get() != nullptr) note_edit(*world_);
  if (is_watched_.load(std::memory_order_relaxed)) {
    World& world = *world_;
    require_idle(*world_, "Inspector::update");
    const std::uint64_t passed = present_tick(world) - kept_tick_;
    const bool has_moved = passed != 0 || edits_.count() != kept_edits_;
    if (has_moved &&
        (paused || passed >= history_every || Clock::now() - kept_at_ > longest_snapshot_gap)) {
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
    Result<void> result = Error("the game threw an exception.");
    const std::exception_ptr thrown =
        attempt([&] { result = catching([&] { job->work(world); }); });
    if (job->edits) note_edit(world);
    lock.lock();
    is_fresh_ = is_fresh_ && !job->edits;
    job->result = std::move(result);
    job_done_.notify_all();
    if (thrown) std::rethrow_exception(thrown);
  }
  if (jobs_.empty() && Clock::now().time_since_epoch().count() > open_until_) {
    is_watched_ = false;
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
  if (!is_watched_.load(std::memory_order_relaxed)) return;
  std::vector<std::pair<EventId, JsonDoc>> found;
  for (const ColumnView column : all_columns(*world_)) {
    if (!is_queue(column.type()) || column.resource() == nullptr) continue;
    const ColumnIdentity identity = registry_of(schema).identify(column.type());
    if (identity.subject == nullptr) continue;
    const Shape& queue = *auxiliary_of(*identity.subject, identity.role);
    const Shape& list = shape_of(*events_field(queue).type);
    const void* const values = field_of(events_field(queue), column.resource());
    const EventLog& log = log_in(queue, column.resource());
    const auto first = static_cast<std::size_t>(log.settled - log.first);
    const std::string type = identity.role == StorageRole::events
                                 ? identity.subject->name()
                                 : TableKey{identity.subject->name(), identity.role, {}}.name();
    for (std::size_t i = first;
         i < std::min(length_of(list, values), first + most_events_of_a_kind); ++i) {
      const Envelope envelope = envelope_at(log, log.first + i);
      std::string text;
      static_cast<void>(catching(
          [&] { text = text_of(inner_of(list), element_of(list, values, i)).substr(0, 300); }));
      found.emplace_back(envelope.id, JsonDoc{{"id", json_id(envelope.id)},
                                              {"cause", json_id(envelope.cause)},
                                              {"tick", envelope.tick},
                                              {"sender", envelope.sender},
                                              {"type", type},
                                              {"value", text}});
    }
  }
  if (found.empty()) return;
  std::ranges::sort(found, {}, &std::pair<EventId, JsonDoc>::first);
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
  open_until_ = (Clock::now() + page_timeout).time_since_epoch().count();
  is_watched_ = true;
}

void LiveGame::run(bool edits, std::function<void(World&)> work) {
  const auto job = std::make_shared<Job>(Job{std::move(work), edits});
  std::unique_lock lock(mutex_);
  jobs_.push_back(job);
  note_request();
  job_done_.wait_for(lock, job_timeout, [&] { return job->result || stopped_; });
  if (std::erase(jobs_, job) != 0) fail("the game is not calling Inspector::update.");
  // It has begun, and may refer to its caller's variables.
  job_done_.wait(lock, [&] { return job->result.has_value(); });
  job->result->value();
}

LiveGame::HistoryEntry LiveGame::entry_at(std::optional<std::uint64_t> tick) {
  std::unique_lock lock(mutex_);
  if (!is_fresh_) {
    lock.unlock();
    run(false, [this](World& world) { take_snapshot(world); });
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

WorldAtTick LiveGame::open(std::optional<std::uint64_t> tick, std::size_t side) {
  const HistoryEntry entry = entry_at(tick);
  restore_entry(entry, mirrors_[side]);
  return {mirrors_[side], schema, entry.extra.tick};
}

void LiveGame::pause(bool wanted) {
  run(false, [&](World& world) {
    paused = wanted;
    take_snapshot(world);
  });
}

void LiveGame::step() {
  run(false, [&](World&) {
    paused = true;
    ++steps_due_;
  });
  // By the next update, the tick has run and has been kept.
  run(false, [](World&) {});
}

void LiveGame::go_back(std::uint64_t tick) {
  run(true, [&, entry = entry_at(tick)](World& world) {
    restore_entry(entry, world);
    ticks_allowed_ = entry.extra.tick;
  });
}

void LiveGame::switch_system(const std::string& name, bool on) {
  if (options.schedule == nullptr) fail("the inspector was given no schedule.");
  run(false, [&](World&) {
    const System system = options.schedule->system(name);
    if (system.paused() == on && !switched_.insert(name).second) switched_.erase(name);
    on ? system.resume() : system.pause();
  });
}

JsonDoc LiveGame::recent_events() {
  const std::lock_guard lock(mutex_);
  return {{"events", events_}};
}

}  // namespace inlay::detail
