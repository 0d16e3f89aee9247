// A schedule's systems, for tools to show.
#pragma once

#include <inlay/schedule/schedule.hpp>

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace inlay::detail {

struct SystemReport {
  /// An earlier system that this one waits for directly, and why.
  struct Dependency {
    std::string system;
    std::vector<std::string> reasons;
  };

  std::string name;
  std::string stage;
  /// The level of the dependency graph that it is in. Systems of one wave may run side by side.
  std::size_t wave = 0;
  bool paused = false;
  std::uint64_t runs = 0;
  double last_seconds = 0;
  double total_seconds = 0;
  std::vector<Dependency> waits_for = {};
};

/// In the order that they run.
std::vector<SystemReport> report_on(const Schedule& schedule);

/// The name of the system whose latest exception this is. Empty if there is none.
std::string system_that_threw(const Schedule& schedule, const std::exception_ptr& thrown);

}  // namespace inlay::detail
