#include "schedule/constraints.hpp"

#include <algorithm>

namespace inlay::detail {
namespace {

void join_sets(const SystemRegistry& registry, SystemRecord& system) {
  for (const std::string& name : system.set_names) {
    SystemRecord* const set = registry.find_any(name);
    if (set == nullptr || !set->is_set) registry.fail_unknown_set(system, name);
    system.sets.push_back(set);
    set->members.push_back(&system);
  }
}

/// Adds the systems that a name stands for at the later end of an order, or else at the earlier.
/// An empty set stands for whatever lies beyond it, so that an order through it still holds.
void add_named(const SystemRegistry& registry, std::string_view name, bool later,
               std::vector<SystemRecord*>& systems) {
  SystemRecord* const named = registry.find_any(name);
  if (named == nullptr || std::ranges::count(systems, named) != 0) return;
  // A set's conditions wait for whatever its members wait for.
  if (!named->is_set || later || named->members.empty()) systems.push_back(named);
  if (!named->is_set) return;
  systems.insert(systems.end(), named->members.begin(), named->members.end());
  if (!named->members.empty()) return;
  for (const std::string_view next : registry.neighbours(name, later)) {
    add_named(registry, next, later, systems);
  }
}

/// Changes of state come before every stage.
std::size_t stage_rank(const SystemRecord& system) noexcept {
  return system.transition ? 0 : system.stage + 1;
}

void add_order(const SystemRegistry& registry, SystemRecord& system, SystemRecord& other,
               bool before, const SystemRecord* set) {
  const bool contradicts =
      before ? stage_rank(system) > stage_rank(other) : stage_rank(system) < stage_rank(other);
  if (contradicts && !system.is_set && !other.is_set) {
    fail("run: " + describe(system) + " is to run " + (before ? "before \"" : "after \"") +
         other.name + '"' + (set != nullptr ? " because of " + describe(*set) : "") +
         ", but it is in stage \"" + registry.stage_of(system) + "\", and that is in \"" +
         registry.stage_of(other) + "\". Move one with in_stage.");
  }
  (before ? system.runs_before : system.runs_after).push_back({&other, set});
}

void resolve_orders(const SystemRegistry& registry, const SystemRecord& stating, bool before) {
  for (const std::string& name : before ? stating.before : stating.after) {
    const SystemRecord* const named = registry.find_any(name);
    if (named == nullptr) {
      if (registry.removed.contains(name)) continue;
      registry.fail_unknown(
          "run: " + describe(stating) + " is to run " + (before ? "before" : "after") + " another",
          name);
    }
    std::vector<SystemRecord*> own;
    std::vector<SystemRecord*> others;
    add_named(registry, stating.name, !before, own);
    add_named(registry, name, before, others);
    const SystemRecord* const set = stating.is_set ? &stating : named->is_set ? named : nullptr;
    for (SystemRecord* system : own) {
      for (SystemRecord* other : others) add_order(registry, *system, *other, before, set);
    }
  }
}

}  // namespace

void resolve_constraints(const SystemRegistry& registry) {
  for (const auto* records : {&registry.systems, &registry.sets}) {
    for (const auto& record : *records) {
      record->sets.clear();
      record->members.clear();
      record->runs_before.clear();
      record->runs_after.clear();
      record->holds_back = false;
    }
  }
  for (const auto& system : registry.systems) join_sets(registry, *system);
  for (const auto* records : {&registry.systems, &registry.sets}) {
    for (const auto& record : *records) {
      resolve_orders(registry, *record, true);
      resolve_orders(registry, *record, false);
    }
  }
}

}  // namespace inlay::detail
