#pragma once

#include "everyday/calls.hpp"
#include "everyday/loops.hpp"
#include "everyday/sorts.hpp"
#include "everyday/statuses.hpp"
#include "everyday/systems.hpp"
#include "harness/catalog.hpp"

namespace bench::everyday {

/// Adds the entries that are the same code for Inlay and its peers. `RangeForWorld` loops by
/// range-for, and `BuilderWorld` spawns through a builder, where the side has such things.
template <class World, class RangeForWorld = World, class BuilderWorld = World>
void add_entries(Catalog& catalog, const char* side) {
  const auto add = [&](const char* scenario, void (*run)(Trial&)) {
    catalog.entries.push_back({scenario, side, run});
  };
  add("sorts", iterate_sorts<World>);
  add("sorts-bytes", weigh_sorts<World>);
  add("status", [](Trial& trial) { Afflicted<World>(trial).time_alone(); });
  add("status-join", [](Trial& trial) { Afflicted<World>(trial).time_join(0); });
  add("status-churn", [](Trial& trial) { Afflicted<World>(trial).time_churn(); });
  add("survivors", iterate_last_tenth<World>);
  add("range-for", iterate_dense<RangeForWorld>);
  add("systems", [](Trial& trial) { play_systems<World>(trial, false); });
  add("systems-range-for", [](Trial& trial) { play_systems<RangeForWorld>(trial, false); });
  add("systems-late", [](Trial& trial) { play_systems<World>(trial, true); });
  add("build", [](Trial& trial) { spawn_each<BuilderWorld>(trial, trial.samples()); });
  add("string", live_with_strings<World>);
  add("observed", add_and_remove_observed<World>);
  add("edit-get", edit_and_get<World>);
  add("none", iterate_nothing<World>);
  add("empty", ask_if_empty<World>);
  add("optional", iterate_optional<World>);
  add("indirect", iterate_bulky<World>);
}

}  // namespace bench::everyday
