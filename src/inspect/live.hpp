// A running game, as the server's threads reach it: through snapshots, and through jobs that wait
// for the game's own thread.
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

class LiveGame final : public SceneSource {
 public:
  LiveGame(World& world, const Schema& own_schema, InspectorOptions own_options);

  // For the game's thread

  bool update();
  /// Has every job that waits, or comes later, fail.
  void stop();

  // For the server's threads

  std::vector<std::uint64_t> ticks() override;
  Scene open(std::optional<std::uint64_t> tick, std::size_t side) override;
  LiveGame* game() noexcept override { return this; }

  /// Says that the page is open.
  void note_request() noexcept;

  /// Has the game's thread run `job` in its next update, and returns what that does. Throws Error
  /// if the job throws, or the game does not come in time. A job that `edits` is passed to
  /// note_edit.
  std::string run(bool edits, std::function<std::string(World&)> job);

  /// Each is a job.
  void pause(bool wanted);
  void step();
  void go_back(std::uint64_t tick);
  void switch_system(const std::string& name, bool on);

  std::string recent_events();

  const Schema& schema;
  const InspectorOptions options;
  std::atomic<bool> paused = false;
  std::atomic<std::uint32_t> history_every;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::function<std::string(World&)> work;
    bool edits = false;
    bool done = false;
    Result<std::string> outcome = std::string();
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
  std::atomic<bool> needs_attention_ = false;

  // The game's thread only
  EditCounter edits_;
  LifecycleHook event_watcher_;
  std::shared_ptr<const void> claim_;
  std::uint64_t ticks_allowed_ = 0;
  std::uint64_t steps_due_ = 0;
  std::set<std::string> switched_;
  bool last_tick_was_altered_ = false;
  std::uint64_t kept_tick_ = 0;
  std::uint64_t kept_edits_ = 0;
  Clock::time_point kept_at_;

  std::mutex mutex_;
  std::condition_variable job_done_;
  bool stopped_ = false;
  std::deque<std::shared_ptr<Job>> jobs_;
  SnapshotHistory<KeptTick> history_;
  /// False if the latest moment may be far behind the world.
  bool is_fresh_ = false;
  /// As JSON, oldest first.
  std::deque<std::string> events_;

  // The server's threads only
  World mirrors_[2] = {World({.checks = false}), World({.checks = false})};
};

}  // namespace inlay::detail
