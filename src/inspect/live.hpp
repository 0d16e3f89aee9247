#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <set>

#include "history/internal/edit_counter.hpp"
#include "inspect/event_history.hpp"
#include "inspect/kept_states.hpp"

namespace inlay::detail {

/// A running game, as the server's threads reach it. They never touch its world themselves.
///
/// They read from kept states. The game's thread keeps those in `update`, and only while the page
/// is open, so an unwatched game pays for none. To change the world, they queue a job for the
/// game's thread and wait for it to be run.
class LiveGame final : public WorldSource {
 public:
  LiveGame(World& world, const Schema& own_schema, InspectorOptions own_options);

  // For the game's thread

  bool update();
  /// Pauses the game after a tick that threw.
  void note_failure(const std::exception_ptr& thrown);
  /// Fails every job that is queued, now or later.
  void stop();
  [[nodiscard]] std::uint64_t present_tick() const;

  // For the server's threads

  std::vector<KeptTick> ticks() override;
  WorldAtTick open(std::optional<std::uint64_t> tick, Side side) override;

  /// Says that the page is open.
  void note_request() noexcept;
  /// The members of the `status` call that only a running game has.
  JsonDoc status();
  /// It counts only while the page is open.
  [[nodiscard]] double seconds_since_update() const noexcept;

  /// Has the game's thread run `work` in its next update, and waits for that. Throws Error if
  /// `work` throws anything, or if no update comes in time.
  void run(std::function<void(World&)> work);

  // Each of these runs as a job.

  /// `work` returns whether it changed the world. If so, `change` names it in the undo list.
  void edit(const std::string& change, const std::function<bool(World&)>& work);
  void undo(std::optional<std::uint64_t> id);
  void redo();
  void pause(bool wanted);
  void step();
  void go_back(std::uint64_t tick);
  void switch_system(const std::string& name, bool on);

  const Schema& schema;
  const InspectorOptions options;
  std::atomic<std::uint32_t> history_every;
  EventHistory events;

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    std::function<void(World&)> work;
    /// Set once it has run.
    std::optional<Result<void>> result = {};
  };

  void on_lifecycle(LifecycleEvent::Kind kind);
  void run_jobs(World& world);
  void keep_state();
  void note_change();
  /// Empty if the world can be neither copied nor saved.
  std::optional<KeptStates::Entry> try_capture();
  /// Readies a paused game to run on.
  void move_on();
  void restore(const KeptStates::Entry& entry);
  void set_failure(std::string message);
  void ensure_fresh();

  WorldRef world_;
  KeptStates states_;
  std::atomic<bool> paused_ = false;
  /// Whether there is a job, or the page has been open lately.
  std::atomic<bool> is_watched_ = false;
  /// False if the latest state may be far behind the world.
  std::atomic<bool> is_fresh_ = false;
  std::atomic<bool> is_recorded_ = false;
  std::atomic<Clock::time_point> open_until_{};
  std::atomic<Clock::time_point> updated_at_{};

  // The game's thread only
  EditCounter edits_;
  LifecycleHook hook_;
  std::shared_ptr<const void> claim_;
  std::uint64_t ticks_allowed_ = 0;
  std::uint64_t steps_due_ = 0;
  bool last_tick_was_altered_ = false;
  /// The tick, the count of edits and the time at the latest state.
  std::uint64_t kept_tick_ = 0;
  std::uint64_t kept_edits_ = 0;
  Clock::time_point kept_at_;

  // Shared, under the mutex. The game's thread reads the last two without it.
  std::mutex mutex_;
  std::condition_variable job_done_;
  bool stopped_ = false;
  std::deque<std::shared_ptr<Job>> jobs_;
  /// The systems that the page has switched from how the game set them.
  std::set<std::string> switched_;
  /// Why the present tick is half run, or empty.
  std::string failure_;
};

}  // namespace inlay::detail
