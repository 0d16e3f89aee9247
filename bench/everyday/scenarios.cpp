// The everyday scenarios, in the order of the report, and their targets.

#include "harness/catalog.hpp"

namespace bench::everyday {
namespace {

const Registration everyday_scenarios([](Catalog& catalog) {
  const auto add = [&](const char* name, const char* work, const char* unit = "ns per entity") {
    catalog.scenarios.push_back({name, work, unit, "inlay", 1'000'000});
  };
  const char* per_match = "ns per match";
  add("sorts", "8 interleaved sorts, spawned empty: a loop over each, and one over most");
  add("sorts-bytes", "the heap that such a world takes, after its loops", "bytes per entity");
  add("status", "a loop over one of twelve statuses, each on a random 2%", per_match);
  add("status-join", "the same, joined with a component that all have", per_match);
  add("status-churn", "the same, while a twentieth of the holders change in each pass", per_match);
  add("survivors", "the dense query, after a random 90% have died", per_match);
  add("range-for", "the dense query, by range-for");
  add("systems", "seven systems with branches, and no churn");
  add("systems-range-for", "the seven systems, by range-for");
  add("systems-late", "the seven systems, where every second entity gained four components later");
  add("build", "one spawn of two components through a builder, in a new world");
  add("string", "spawning and destroying entities that hold a short std::string");
  add("observed", "adding and removing a component, with an observer on each");
  add("commands", "spawning and destroying through Commands");
  add("edit-get", "one edit and one get for each handle, in order");
  add("none", "a query with no match", "ns per query");
  add("empty", "asking whether a query that everything matches is empty", "ns per query");
  add("changed", "editing a random 1%, and a system that visits those that changed", "ns per edit");
  add("changed-writer", "the dense query, when a system watches the type that it writes");
  add("optional", "the dense query, with an optional term that a random 10% have");
  add("indirect", "a loop over a component of 256 bytes");
  add("indexed", "the dense query, when the type that it writes has an index");
  add("via", "a loop that reads a component of each entity's random target");
  add("named", "spawning and destroying named entities");
  catalog.scenarios.push_back(
      {.name = "small",
       .description = "300 entities and sixty systems, with a spawn and a destroy in each tick",
       .unit = "ns per tick",
       .sized = false});
});

const Registration everyday_targets([](Catalog& catalog) {
  const std::vector<std::string> entt{"entt-views"};
  const std::vector<std::string> flecs{"flecs"};
  catalog.targets.insert(catalog.targets.end(),
                         {
                             {"sorts", Goal::faster, 3, entt},
                             {"sorts", Goal::faster, 0.5, flecs},
                             {"sorts-bytes", Goal::within, 1, entt},
                             {"status", Goal::faster, 0.8, entt},
                             {"status-join", Goal::faster, 4, entt},
                             {"status-join", Goal::faster, 0.5, flecs},
                             {"survivors", Goal::faster, 3, entt},
                             {"survivors", Goal::faster, 0.5, flecs},
                             {"range-for", Goal::faster, 3, entt},
                             {"systems", Goal::within, 1, {"arrays"}},
                             {"systems-range-for", Goal::within, 1.2, {"inlay-each"}},
                             {"systems-late", Goal::within, 1, flecs},
                             {"build", Goal::faster, 1, entt},
                             {"string", Goal::faster, 1.5, entt},
                             {"observed", Goal::faster, 1.25, entt},
                             {"commands", Goal::within, 1.5, {"direct-calls"}},
                             {"edit-get", Goal::faster, 1.5, entt},
                             {"none", Goal::faster, 0.5, entt},
                         });
});

}  // namespace
}  // namespace bench::everyday
