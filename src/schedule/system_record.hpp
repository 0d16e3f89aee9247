#pragma once

#include <inlay/schedule/schedule.hpp>

#include <algorithm>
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

/// Entering or leaving one game state.
struct Transition {
  const struct StateRecord* state = nullptr;
  std::uint64_t value = 0;
  bool entering = false;

  friend bool operator==(const Transition&, const Transition&) = default;
};

/// All that a schedule knows about one system. None of it is simulation state: cursors, change
/// marks, timers and Locals are in the world, under `key`.
///
/// A set has a record too, with an empty body. If it has conditions, it is planned just before its
/// first member, and its members are skipped unless it has run.
struct SystemRecord {
  struct Condition {
    Body body;
    /// The index of its first Local in the system's requirements.
    std::size_t first_local = 0;
    /// For an in_state: the enum.
    const TypeInfo* state = nullptr;
  };

  /// The other end of a `before` or an `after`, and the set that it comes from, if any.
  struct Order {
    SystemRecord* other = nullptr;
    const SystemRecord* set = nullptr;
  };

  // What the user said

  std::uint64_t id = 0;
  std::string name;
  /// The schedule's name, a slash, and the system's name.
  std::string key;
  Body body;
  std::vector<Condition> conditions;
  Requirements requirements;
  std::size_t stage = 0;
  /// It runs on this change of state, and in no stage.
  std::optional<Transition> transition;
  std::vector<std::string> set_names;
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::uint64_t every = 1;
  /// If it runs once, the index of the Local<bool> that says whether it has.
  std::optional<std::size_t> once;
  bool is_set = false;
  bool on_events = false;
  bool paused = false;
  /// Its schedule counts no ticks, so all that it keeps in a world is transient.
  bool of_frame = false;

  // Its place in the plan

  std::vector<SystemRecord*> sets;
  std::vector<SystemRecord*> members;
  /// The orders that it, or one of its sets, has stated.
  std::vector<Order> runs_before;
  std::vector<Order> runs_after;
  /// The number of its wave, counted over the whole schedule.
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
  /// For a set: its `every` or a condition has said no.
  bool holds_back = false;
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
  /// For system_that_threw.
  std::exception_ptr last_failure;
};

/// A game state that a schedule drives, or only has systems for. See states.hpp.
struct StateRecord {
  const TypeInfo* type = nullptr;
  /// Set if the schedule drives it.
  std::optional<std::uint64_t> first;
  /// Reads the requests. Its name is empty, as no system's is.
  SystemRecord reader;
  /// Names the Local that says which state the schedule has entered.
  std::string entered_key;
};

/// `system "move"`, or `set "physics"`.
inline std::string describe(const SystemRecord& system) {
  return (system.is_set ? "set \"" : "system \"") + system.name + '"';
}

/// Whether it, or one of its sets, is paused.
inline bool is_paused(const SystemRecord& system) noexcept {
  return system.paused || std::ranges::any_of(system.sets, &SystemRecord::paused);
}

}  // namespace inlay::detail
