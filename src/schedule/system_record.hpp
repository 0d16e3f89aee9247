#pragma once

#include <inlay/schedule/schedule.hpp>

#include <chrono>
#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "schedule/splitter.hpp"

namespace inlay::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point start, Clock::time_point end) noexcept {
  return std::chrono::duration<double>(end - start).count();
}

struct SystemRecord {
  // What the user said

  std::uint64_t id = 0;
  std::string name;
  /// What a world knows it by: the schedule's name, a slash, and its own.
  std::string key;
  Body body;
  std::vector<Body> conditions;
  Needs needs;
  std::size_t stage = 0;
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::uint64_t every = 1;
  bool on_events = false;
  bool paused = false;

  /// The number of its wave, counted over the whole schedule. plan_stages sets it.
  std::size_t wave = 0;

  // Its ties to the world that it last ran in

  SystemContext context;
  std::optional<Commands> commands;
  std::vector<ColumnHead*> marks;
  Splitter splitter;

  // Its latest turn

  /// Neither paused nor waiting for its tick.
  bool due = false;
  bool ran = false;
  std::exception_ptr failure;
  std::thread::id thread;
  Clock::time_point started;
  /// The seconds that its last two turns took, run or skipped. One that is new counts as long.
  double turns[2] = {1, 1};

  std::uint64_t runs = 0;
  double last = 0;
  double total = 0;
};

/// `system "move"`.
inline std::string describe(const SystemRecord& system) { return "system \"" + system.name + '"'; }

}  // namespace inlay::detail
