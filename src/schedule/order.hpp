// The order that systems run in, and which of them may overlap.
#pragma once

#include <string>
#include <vector>

#include "schedule/roster.hpp"

namespace inlay::detail {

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

/// Throws if a before or an after names no system, or one in a stage that contradicts it.
std::vector<Stage> plan_stages(const Roster& roster);

struct Wait {
  const SystemRecord* earlier = nullptr;
  std::vector<std::string> reasons;
};

/// What each of one stage's systems waits for, leaving out any wait that follows from the others.
std::vector<std::vector<Wait>> direct_waits(const Systems& systems);

/// The same for every stage, in Graphviz's language.
std::string draw_graph(std::string_view name, const Roster& roster,
                       const std::vector<Stage>& stages);

}  // namespace inlay::detail
