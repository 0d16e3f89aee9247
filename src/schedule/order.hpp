// The order that systems run in, and which of them may overlap.
#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "schedule/system_record.hpp"

namespace inlay::detail {

/// Everything that the user has added to a schedule.
struct Roster {
  [[nodiscard]] SystemRecord* find(std::string_view name) const noexcept;
  [[noreturn]] void fail_unknown(const std::string& call, std::string_view name) const;

  /// In the order added.
  std::vector<std::unique_ptr<SystemRecord>> systems;
  std::vector<std::string> stages{"update"};
  /// Until then, a stage that is added before any system replaces the first.
  bool first_stage_named = false;
  /// Names that were systems once.
  std::set<std::string, std::less<>> removed;
};

using Systems = std::vector<SystemRecord*>;

/// Neighbours in one stage, between which the world's structure cannot change.
struct Batch {
  Systems systems;
  /// The same, in groups that may run side by side once the groups before them have ended.
  std::vector<Systems> waves;
  /// It is one system that takes `World&`.
  bool alone = false;
};

struct Stage {
  Systems systems;
  std::vector<Batch> batches;
};

/// Throws, showing the cycle, if `first` cannot be made to run before `second`.
void require_no_cycle(const Roster& roster, std::string_view first, std::string_view second);

/// Throws if a before or an after names no system, or one in a stage that contradicts it.
std::vector<Stage> plan_stages(const Roster& roster);

/// Why `later` must wait for `earlier`. Empty if it need not.
std::vector<std::string> reasons_to_wait(const SystemRecord& earlier, const SystemRecord& later);

struct Wait {
  const SystemRecord* earlier = nullptr;
  std::vector<std::string> reasons;
};

/// What each of one stage's systems waits for, leaving out any wait that follows from the others.
std::vector<std::vector<Wait>> direct_waits(const Systems& systems);

}  // namespace inlay::detail
