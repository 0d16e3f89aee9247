#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "harness/trial.hpp"

namespace bench {

inline constexpr std::size_t any_size = std::numeric_limits<std::size_t>::max();

/// A piece of work that several sides do. A lower figure is always better.
struct Scenario {
  std::string name;
  std::string description;
  std::string unit = "ns per entity";
  /// The side that the others are compared with.
  std::string subject = "inlay";
  /// The scenario is left out above this many entities.
  std::size_t max_entities = any_size;
  /// False if the work has no size. It then runs once, and `--quick` skips it unless it is named.
  bool sized = true;
  /// True to leave malloc as a new program finds it. Otherwise freed memory is kept for reuse.
  bool fresh_heap = false;
};

/// How one side does one scenario.
struct Entry {
  std::string scenario;
  std::string side;
  void (*run)(Trial&) = nullptr;
  /// The side is left out above this many entities.
  std::size_t max_entities = any_size;
};

enum class Goal {
  faster,  ///< The peer's figure is at least `bound` times the subject's.
  within,  ///< The subject's figure is at most `bound` times the peer's.
  scales,  ///< From `entities` to ten times as many, it grows at most `bound` times as much.
  grows,   ///< Over the same step, the subject's own figure grows at most `bound` times.
};

/// A figure that a scenario's subject should reach.
struct Target {
  std::string scenario;
  Goal goal = Goal::faster;
  double bound = 1;
  /// The best of these sides counts. A name stands for both builds, unless it ends in "-avx2".
  std::vector<std::string> peers;
  std::size_t entities = 100'000;
};

/// All that the source files of this program have registered, in link order.
struct Catalog {
  std::vector<Scenario> scenarios;
  std::vector<Entry> entries;
  std::vector<Target> targets;
};

const Catalog& catalog();

/// Define one at namespace scope to add a file's scenarios, entries or targets to the catalog.
struct Registration {
  explicit Registration(void (*add_to)(Catalog&));
};

}  // namespace bench
