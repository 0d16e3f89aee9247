#include "schedule/order.hpp"

#include <inlay/core/detail/erased.hpp>

#include <algorithm>
#include <map>
#include <tuple>

#include "core/nearest.hpp"

namespace inlay::detail {
namespace {

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

bool is_ordered_before(const SystemRecord& first, const SystemRecord& second) {
  return lists(first.before, second.name) || lists(second.after, first.name);
}

void check_constraints(const Roster& roster, const SystemRecord& system, bool before) {
  for (const std::string& name : before ? system.before : system.after) {
    const std::string wish = describe(system) + " is to run " + (before ? "before" : "after");
    const SystemRecord* const other = roster.find(name);
    if (other == nullptr) {
      if (!roster.removed.contains(name)) roster.fail_unknown("run: " + wish + " another", name);
    } else if (before ? system.stage > other->stage : system.stage < other->stage) {
      fail("run: " + wish + " \"" + name + "\", but it is in stage \"" +
           roster.stages[system.stage] + "\", and that is in \"" + roster.stages[other->stage] +
           "\". Move one with in_stage.");
    }
  }
}

/// The system that states a constraint is the one that moves: `before` gives it the other's
/// priority, and `after` holds it back.
Systems in_order(const Systems& added) {
  const std::size_t count = added.size();
  std::vector<std::size_t> priority(count);
  std::vector<std::size_t> waits_for(count);
  std::vector<std::vector<std::size_t>> successors(count);
  for (std::size_t i = 0; i < count; ++i) {
    priority[i] = i;
    for (std::size_t j = 0; j < count; ++j) {
      if (!is_ordered_before(*added[i], *added[j])) continue;
      successors[i].push_back(j);
      ++waits_for[j];
    }
  }
  for (bool moved = true; std::exchange(moved, false);) {
    for (std::size_t i = 0; i < count; ++i) {
      for (const std::size_t j : successors[i]) {
        if (priority[j] >= priority[i] || !lists(added[i]->before, added[j]->name)) continue;
        priority[i] = priority[j];
        moved = true;
      }
    }
  }

  std::set<std::pair<std::size_t, std::size_t>> ready;
  for (std::size_t i = 0; i < count; ++i) {
    if (waits_for[i] == 0) ready.emplace(priority[i], i);
  }
  Systems ordered;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value().second;
    ordered.push_back(added[next]);
    for (const std::size_t j : successors[next]) {
      if (--waits_for[j] == 0) ready.emplace(priority[j], j);
    }
  }
  return ordered;
}

/// Whether no entity can match both.
bool are_disjoint(std::span<const TermInfo> left, std::span<const TermInfo> right) {
  for (const TermInfo& one : left) {
    for (const TermInfo& other : right) {
      if (one.role != Role::optional && other.role != Role::optional && one.role != other.role &&
          same_type(*one.type, *other.type)) {
        return true;
      }
    }
  }
  return false;
}

std::string subject_of(const Access& access) {
  std::string name(access.type->name);
  if (access.space == Access::components) return name;
  return access.space == Access::resource ? "resource " + name : name + " events";
}

void add_waves(Batch& batch) {
  std::vector<std::size_t> wave_of(batch.systems.size());
  for (std::size_t later = 0; later < batch.systems.size(); ++later) {
    for (std::size_t earlier = later; earlier-- > 0;) {
      if (wave_of[earlier] >= wave_of[later] &&
          !reasons_to_wait(*batch.systems[earlier], *batch.systems[later]).empty()) {
        wave_of[later] = wave_of[earlier] + 1;
      }
    }
    if (wave_of[later] == batch.waves.size()) batch.waves.emplace_back();
    batch.waves[wave_of[later]].push_back(batch.systems[later]);
  }
}

/// Whether it writes a value, or its place in events or changes.
bool changes_world(const Needs& needs) {
  return !needs.channels.empty() || !needs.marks.empty() ||
         std::ranges::any_of(needs.accesses, &Access::writes);
}

}  // namespace

SystemRecord* Roster::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(systems, name, &SystemRecord::name);
  return found != systems.end() ? found->get() : nullptr;
}

void Roster::fail_unknown(const std::string& call, std::string_view name) const {
  Nearest nearest(name);
  for (const auto& system : systems) nearest.consider(system->name);
  fail(call + ": there is no system \"" + std::string(name) + "\"." + nearest.suggestion());
}

void require_no_cycle(const Roster& roster, std::string_view first, std::string_view second) {
  std::multimap<std::string_view, std::string_view> successors;
  for (const auto& system : roster.systems) {
    for (const std::string& name : system->before) successors.emplace(system->name, name);
    for (const std::string& name : system->after) successors.emplace(name, system->name);
  }
  std::map<std::string_view, std::string_view> reached_from{{second, first}};
  std::vector<std::string_view> reached{second};
  for (std::size_t i = 0; i < reached.size(); ++i) {
    for (auto [at, end] = successors.equal_range(reached[i]); at != end; ++at) {
      if (reached_from.emplace(at->second, at->first).second) reached.push_back(at->second);
    }
  }
  if (!reached_from.contains(first)) return;
  std::string cycle(first);
  std::string_view name = first;
  do {
    name = reached_from[name];
    cycle.insert(0, std::string(name) + " -> ");
  } while (name != first);
  fail("running \"" + std::string(first) + "\" before \"" + std::string(second) +
       "\" would make a cycle: " + cycle + ". Take one of these orders away with unorder.");
}

std::vector<Stage> plan_stages(const Roster& roster) {
  std::vector<Stage> stages(roster.stages.size());
  for (const auto& system : roster.systems) {
    check_constraints(roster, *system, true);
    check_constraints(roster, *system, false);
    stages[system->stage].systems.push_back(system.get());
  }
  for (Stage& stage : stages) {
    stage.systems = in_order(stage.systems);
    for (SystemRecord* system : stage.systems) {
      const bool alone = system->needs.writes_world;
      if (alone || stage.batches.empty() || stage.batches.back().alone) {
        stage.batches.emplace_back().alone = alone;
      }
      stage.batches.back().systems.push_back(system);
    }
    for (Batch& batch : stage.batches) add_waves(batch);
  }
  return stages;
}

std::vector<std::string> reasons_to_wait(const SystemRecord& earlier, const SystemRecord& later) {
  std::vector<std::string> reasons;
  const auto add = [&](std::string reason) {
    if (!lists(reasons, reason)) reasons.push_back(std::move(reason));
  };
  if (is_ordered_before(earlier, later)) add("ordered by before or after");
  for (const auto& [one, other] : {std::tie(earlier, later), std::tie(later, earlier)}) {
    if (one.needs.writes_world) add(one.name + " takes World&");
    if (one.needs.reads_world && changes_world(other.needs)) {
      add(one.name + " reads the whole world");
    }
  }
  for (const Access& first : earlier.needs.accesses) {
    for (const Access& second : later.needs.accesses) {
      if ((!first.writes && !second.writes) || first.space != second.space ||
          !same_type(*first.type, *second.type) || are_disjoint(first.filter, second.filter)) {
        continue;
      }
      add(subject_of(first) + (first.writes ? ": written, then " : ": read, then ") +
          (second.writes ? "written" : "read"));
    }
  }
  return reasons;
}

std::vector<std::vector<Wait>> direct_waits(const Systems& systems) {
  std::vector<std::vector<Wait>> waits(systems.size());
  std::vector<std::vector<bool>> follows(systems.size(), std::vector<bool>(systems.size()));
  for (std::size_t later = 0; later < systems.size(); ++later) {
    for (std::size_t earlier = later; earlier-- > 0;) {
      if (follows[later][earlier]) continue;
      std::vector<std::string> reasons = reasons_to_wait(*systems[earlier], *systems[later]);
      if (reasons.empty()) continue;
      waits[later].push_back({systems[earlier], std::move(reasons)});
      follows[later][earlier] = true;
      for (std::size_t i = 0; i < earlier; ++i) {
        if (follows[earlier][i]) follows[later][i] = true;
      }
    }
  }
  return waits;
}

void Needs::add_query(std::span<const TermInfo> terms) {
  for (const TermInfo& term : terms) {
    if (term.type->follows != nullptr) {
      marks.push_back(term.type);
      // Afterwards the system marks every value as seen, whether it matched or not.
      accesses.push_back({Access::components, term.type->follows, false, {}});
    } else if (term.far_end != nullptr) {
      if (!term.far_end->handed) continue;
      accesses.push_back({Access::components, term.far_end->type, term.far_end->writes, {}});
    } else if (term.handed) {
      accesses.push_back({Access::components, term.type, term.writes, terms});
    }
  }
}

std::size_t Needs::add_channel(const QueueKind& kind, bool writes) {
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (channels[i].kind == &kind && channels[i].writes == writes) return i;
  }
  accesses.push_back({Access::events, kind.type, writes, {}});
  Channel& channel = channels.emplace_back();
  channel.kind = &kind;
  channel.writes = writes;
  return channels.size() - 1;
}

}  // namespace inlay::detail
