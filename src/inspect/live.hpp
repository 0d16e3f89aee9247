#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "history/internal/edit_counter.hpp"
#include "history/internal/snapshot_history.hpp"
#include "inspect/source.hpp"

namespace inlay::detail {

/// A running game, as the server's threads reach it. They never touch its world themselves.
///
/// To read, they restore a snapshot into a world of their own. The game's thread takes snapshots in
/// `update`, and only while the page is open, so an unwatched game pays for none. To change the
/// world, they queue a job for the game's thread and wait for it to be run.
class LiveGame final : public WorldSource {
 public:
  LiveGame(World& world, const Schema& own_schema, InspectorOptions own_options);

  // For the game's thread

  bool update();
  /// Fails every job that is queued, now or later.
  void stop();

  // For the server's threads

  std::vector<std::uint64_t> ticks() override;
  WorldAtTick open(std::optional<std::uint64_t> tick, std::size_t side) override;

  /// Says that the page is open.
  void note_request() noexcept;

  /// Has the game's thread run `work` in its next update, and waits for that. Throws Error if
  /// `work` does, or if no update comes in time. If it `edits` the world, note_edit is called.
  void run(bool edits, std::function<void(World&)> work);

  /// Each runs as a job.
  void pause(bool wanted);
  void step();
  void go_back(std::uint64_t tick);
  void switch_system(const std::string& name, bool on);

  JsonDoc recent_events();

  const Schema& schema;
  const InspectorOptions options;
  std::atomic<bool> paused = false;
  std::atomic<std::uint32_t> history_every;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::function<void(World&)> work;
    bool edits = false;
    /// Set once it has run.
    std::optional<Result<void>> result = {};
  };

  /// What the history holds beside each snapshot.
  struct KeptTick {
    std::uint64_t tick = 0;
    /// Set, with an empty snapshot, for a world that cannot be copied.
    std::shared_ptr<const std::string> save;
  };
  using HistoryEntry = SnapshotHistory<KeptTick>::Entry;

  [[nodiscard]] std::uint64_t present_tick(const World& world) const;
  void run_jobs(World& world);
  void take_snapshot(World& world);
  void note_events();
  HistoryEntry entry_at(std::optional<std::uint64_t> tick);
  void restore_entry(const HistoryEntry& entry, World& world) const;

  WorldRef world_;
  std::atomic<Clock::rep> open_until_ = 0;
  /// Whether there is a job, or the page has been open lately.
  std::atomic<bool> is_watched_ = false;

  // The game's thread only
  EditCounter edits_;
  LifecycleHook event_watcher_;
  std::shared_ptr<const void> claim_;
  std::uint64_t ticks_allowed_ = 0;
  std::uint64_t steps_due_ = 0;
  /// The systems that the page has switched from how the game set them.
  std::set<std::string> switched_;
  bool last_tick_was_altered_ = false;
  /// The tick, the count of edits and the time at the latest snapshot.
  std::uint64_t kept_tick_ = 0;
  std::uint64_t kept_edits_ = 0;
  Clock::time_point kept_at_;

  // Shared, under the mutex
  std::mutex mutex_;
  std::condition_variable job_done_;
  bool stopped_ = false;
  std::deque<std::shared_ptr<Job>> jobs_;
  SnapshotHistory<KeptTick> history_;
  /// False if the latest snapshot may be far behind the world.
  bool is_fresh_ = false;
  /// Oldest first.
  std::deque<JsonDoc> events_;

  // The server's threads only
  World mirrors_[2] = {World({.checks = false}), World({.checks = false})};
};

}  // namespace inlay::detail
