#pragma once

#include <inlay/schedule/schedule.hpp>

#include <chrono>
#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "schedule/parallel_loop.hpp"

namespace inlay::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point start, Clock::time_point end) noexcept {
  return std::chrono::duration<double>(end - start).count();
}

/// All that a schedule knows about one system. None of it is simulation state: cursors, change
/// marks and timers are in the world, under `key`.
struct SystemRecord {
  // What the user said

  std::uint64_t id = 0;
  std::string name;
  /// The schedule's name, a slash, and the system's name.
  std::string key;
  Body body;
  std::vector<Body> conditions;
  Requirements requirements;
  std::size_t stage = 0;
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::uint64_t every = 1;
  bool on_events = false;
  bool paused = false;
  /// Its schedule counts no ticks, so all that it keeps in a world is transient.
  bool of_frame = false;

  /// The number of its wave, counted over the whole schedule. plan_stages sets it.
  std::size_t wave = 0;

  // Its binding to the world that it last ran in

  SystemContext context;
  std::optional<Commands> commands;
  std::vector<ColumnHead*> marks;
  ParallelLoop parallel_loop;

  // Its latest run

  /// It is not paused, and its `every` allows this tick. Its conditions are yet to be asked.
  bool due = false;
  bool ran = false;
  std::exception_ptr failure;
  std::thread::id thread;
  Clock::time_point started;
  /// How long it took the last two times that it was due, even if a condition skipped it. A new
  /// system counts as slow, so it is shared until it has been measured.
  double recent_seconds[2] = {1, 1};

  /// For Schedule::times.
  std::uint64_t runs = 0;
  double last = 0;
  double total = 0;
};

/// `system "move"`.
inline std::string describe(const SystemRecord& system) { return "system \"" + system.name + '"'; }

}  // namespace inlay::detail
