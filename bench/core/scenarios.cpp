// The core's scenarios, in the order of the report, and its targets.

#include "harness/catalog.hpp"

namespace bench {
namespace {

void add_scenarios(Catalog& catalog) {
  const char* per_match = "ns per match";
  catalog.scenarios.insert(
      catalog.scenarios.end(),
      {
          {"frame", "a whole tick: deaths, births, statuses, lookups and four systems"},
          {"dense", "a query of two terms that every entity matches"},
          {"half", "a query whose third term is on a random 50%", per_match},
          {"rare", "a query whose third term is on a random 1%", per_match},
          {"single", "a query with one match among all", "ns per query"},
          {"piecemeal", "a query matching a random 75% of entities spawned empty", per_match},
          {"kinds", "the dense query over 256 interleaved kinds"},
          {"spawn", "one spawn of two components for each entity, in a new world"},
          {.name = "spawn-cold",
           .description = "the same as a program's first work, page faults included",
           .max_entities = 1'000'000,
           .fresh_heap = true},
          {.name = "spawn-piecemeal",
           .description = "an empty spawn, then two components added one by one",
           .max_entities = 1'000'000},
          {"spawn-bulk", "one call that spawns all entities"},
          {"destroy", "destroying every entity, in random order"},
          {"get", "reading one component by handle, in random order", "ns per get"},
          {"add-remove", "adding a component to every entity, then removing it from each"},
          {"bytes", "heap taken by entities with 16 bytes of values", "bytes per entity"},
          {"snapshot-all", "a snapshot after every value was written"},
          {"snapshot-stretch", "a snapshot after one stretch of 1% was written"},
          {"restore-all", "a restore after every value was written"},
          {"restore-stretch", "a restore after one stretch of 1% was written"},
      });
}

void add_targets(Catalog& catalog) {
  const std::vector<std::string> entt{"entt-views", "entt-groups"};
  catalog.targets.insert(catalog.targets.end(),
                         {
                             {"frame", Goal::faster, 8, {"entt-views"}},
                             {"frame", Goal::faster, 5, {"entt-views"}, 1'000'000},
                             {"frame", Goal::faster, 2, {"entt-groups"}},
                             {"frame", Goal::faster, 4, {"flecs"}},
                             {"frame", Goal::faster, 3, {"flecs"}, 1'000'000},
                             {"rare", Goal::faster, 1, {"entt-views"}},
                             {"single", Goal::faster, 0.5, {"entt-views"}},
                             {"dense", Goal::faster, 5, {"entt-views"}},
                             {"dense", Goal::within, 1.25, {"arrays-avx2"}},
                             {"spawn", Goal::faster, 2.5, entt},
                             {"destroy", Goal::faster, 4, entt},
                             {"get", Goal::faster, 2, {"entt-registry"}},
                             {"add-remove", Goal::faster, 3, entt},
                             {"bytes", Goal::within, 0.7, entt},
                             {"snapshot-all", Goal::within, 2.5, {"memcpy"}},
                             {"snapshot-stretch", Goal::within, 0.1, {"memcpy"}},
                             {"restore-all", Goal::within, 2.5, {"memcpy"}},
                             {"restore-stretch", Goal::within, 0.1, {"memcpy"}},
                         });
  for (const char* scenario : {"frame", "dense", "spawn", "destroy", "get", "add-remove"}) {
    catalog.targets.push_back({scenario, Goal::scales, 1, {"arrays"}, 1'000'000});
  }
}

const Registration scenarios(add_scenarios);
const Registration targets(add_targets);

}  // namespace
}  // namespace bench
