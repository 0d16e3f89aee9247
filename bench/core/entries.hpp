#pragma once

#include <string>

#include "core/calls.hpp"
#include "core/frame.hpp"
#include "core/iteration.hpp"
#include "harness/catalog.hpp"

namespace bench {

/// Adds the entries of one side. Its world is `World`, or `LargeWorld` for sizes above `Limit`.
template <class World, class LargeWorld = World, std::size_t Limit = any_size>
class Side {
 public:
  Side(Catalog& catalog, std::string name, std::size_t max_entities = any_size)
      : catalog_(catalog), name_(std::move(name)), max_entities_(max_entities) {}

  /// Adds the scenarios that repeat one call on components.
  void add_calls() {
    add("spawn", []<class W>(Trial& trial) { spawn_each<W>(trial, trial.samples()); });
    add("spawn-cold", []<class W>(Trial& trial) { spawn_each<W>(trial, 1); });
    add("get", []<class W>(Trial& trial) { get_randomly<W>(trial); });
    add("add-remove", []<class W>(Trial& trial) { add_then_remove<W>(trial); });
  }

  /// Adds all core scenarios but snapshots.
  void add_all() {
    add_calls();
    add("frame", []<class W>(Trial& trial) { play_frames<W>(trial); });
    add("dense", []<class W>(Trial& trial) { iterate_dense<W>(trial); });
    add("half", []<class W>(Trial& trial) { iterate_some<W>(trial, trial.entities() / 2); });
    add("rare", []<class W>(Trial& trial) { iterate_some<W>(trial, trial.entities() / 100); });
    add("single", []<class W>(Trial& trial) { iterate_some<W>(trial, 1); });
    add("piecemeal", []<class W>(Trial& trial) { iterate_piecemeal<W>(trial); });
    add("kinds", []<class W>(Trial& trial) { iterate_kinds<W>(trial); });
    add("spawn-piecemeal", []<class W>(Trial& trial) { spawn_piecemeal<W>(trial); });
    add("spawn-bulk", []<class W>(Trial& trial) { spawn_bulk<W>(trial); });
    add("destroy", []<class W>(Trial& trial) { destroy_randomly<W>(trial); });
    add("bytes", []<class W>(Trial& trial) { weigh<W>(trial); });
  }

 private:
  template <class Run>
  void add(const char* scenario, Run) {
    const auto run = [](Trial& trial) {
      if (trial.entities() > Limit) return Run{}.template operator()<LargeWorld>(trial);
      Run{}.template operator()<World>(trial);
    };
    catalog_.entries.push_back({scenario, name_, run, max_entities_});
  }

  Catalog& catalog_;
  std::string name_;
  std::size_t max_entities_;
};

}  // namespace bench
