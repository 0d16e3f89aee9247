// Plans a schedule: the order that its systems run in, and which of them may overlap.
//
// The plan is made again whenever a system or a constraint changes, in three steps.
//
// 1. The systems of each *stage* are put in one order: the order added, as amended by `before` and
//    `after`. Running them one at a time in this order defines the result. The conditions of a set
//    go just before its first system.
// 2. The order is cut into *batches*. A system that takes `World&` is a batch of its own, and each
//    run of other systems is one batch. No entity or component comes or goes during such a batch,
//    so whatever changes the world's structure can be done once, before it starts.
// 3. Each batch is grouped into *waves*, which are the levels of its dependency graph. A system
//    goes into the first wave after every earlier system that it conflicts with or is ordered
//    after. So the systems of one wave can run on different threads, and running wave after wave
//    gives the same result as running the batch in order.
#pragma once

#include <string>
#include <vector>

#include "schedule/system_registry.hpp"

namespace inlay::detail {

using Systems = std::vector<SystemRecord*>;

/// Consecutive systems of one stage.
struct Batch {
  Systems systems;
  /// The same systems, grouped into waves.
  std::vector<Systems> waves;
  /// It is one system that takes `World&`.
  bool alone = false;
};

/// The commands of a stage's systems are applied when its last batch has ended. The systems of each
/// change of state are a stage too, which runs only on that change.
struct Stage {
  std::string name;
  std::optional<Transition> transition = {};
  Systems systems = {};
  std::vector<Batch> batches = {};
};

/// Changes of state come first. Throws where resolve_constraints does.
std::vector<Stage> plan_stages(const SystemRegistry& registry);

/// An edge of the dependency graph, with the reasons for it in words.
struct Wait {
  const SystemRecord* earlier = nullptr;
  std::vector<std::string> reasons;
};

/// For each of one stage's systems, the earlier ones that it must wait for, leaving out any wait
/// that follows from the others. It compares every pair, so it is only for reports.
std::vector<std::vector<Wait>> direct_waits(const Systems& systems);

/// The direct waits of every stage, in Graphviz's language.
std::string draw_graph(std::string_view name, const std::vector<Stage>& stages);

}  // namespace inlay::detail
