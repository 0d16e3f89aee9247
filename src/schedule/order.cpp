#include "schedule/order.hpp"

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "core/internal/types.hpp"
#include "schedule/constraints.hpp"

namespace inlay::detail {
namespace {

bool has_text(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// The `before` and `after` constraints among a list of systems, as a graph over their indices.
struct Constraints {
  explicit Constraints(const Systems& systems)
      : successors(systems.size()), running_before(systems.size()) {
    std::unordered_map<const SystemRecord*, std::size_t> positions;
    for (const SystemRecord* system : systems) positions.emplace(system, positions.size());
    for (std::size_t i = 0; i < systems.size(); ++i) {
      for (const SystemRecord* set : systems[i]->sets) {
        const auto conditions = positions.find(set);
        if (conditions != positions.end()) successors[conditions->second].push_back(i);
      }
      for (const SystemRecord::Order& order : systems[i]->runs_before) {
        const auto other = positions.find(order.other);
        if (other == positions.end()) continue;
        successors[i].push_back(other->second);
        running_before[other->second].push_back(i);
      }
      for (const SystemRecord::Order& order : systems[i]->runs_after) {
        const auto other = positions.find(order.other);
        if (other != positions.end()) successors[other->second].push_back(i);
      }
    }
  }

  /// For each system, those that must run after it.
  std::vector<std::vector<std::size_t>> successors;
  /// For each system, those that called `before` with its name.
  std::vector<std::vector<std::size_t>> running_before;
};

/// For each system, the lowest index among its own and those that its `before`s lead to, directly
/// or through others.
std::vector<std::size_t> priorities(const Constraints& constraints) {
  const std::size_t count = constraints.successors.size();
  std::vector<std::size_t> priority(count, count);
  std::vector<std::size_t> waiting;
  for (std::size_t lowest = 0; lowest < count; ++lowest) {
    for (waiting.push_back(lowest); !waiting.empty();) {
      const std::size_t next = waiting.back();
      waiting.pop_back();
      if (priority[next] != count) continue;
      priority[next] = lowest;
      for (const std::size_t other : constraints.running_before[next]) waiting.push_back(other);
    }
  }
  return priority;
}

/// A topological sort (Kahn's algorithm) that, of the systems that are ready, always takes the one
/// with the lowest priority number. So the system that states a constraint is the one that moves:
/// `before` pulls it forward to the other's place, and `after` holds it back until the other has
/// run.
Systems in_order(const Systems& added) {
  const std::size_t count = added.size();
  const Constraints constraints(added);
  const std::vector<std::size_t> priority = priorities(constraints);
  std::vector<std::size_t> waits_for(count);
  for (const std::vector<std::size_t>& successors : constraints.successors) {
    for (const std::size_t j : successors) ++waits_for[j];
  }

  std::set<std::pair<std::size_t, std::size_t>> ready;
  for (std::size_t i = 0; i < count; ++i) {
    if (waits_for[i] == 0) ready.emplace(priority[i], i);
  }
  Systems ordered;
  while (!ready.empty()) {
    const std::size_t next = ready.extract(ready.begin()).value().second;
    ordered.push_back(added[next]);
    for (const std::size_t j : constraints.successors[next]) {
      if (--waits_for[j] == 0) ready.emplace(priority[j], j);
    }
  }
  return ordered;
}

/// Puts each set that has conditions just before its first member, unless it is among `placed`.
Systems with_sets(const Systems& ordered, std::set<const SystemRecord*>& placed) {
  Systems all;
  for (SystemRecord* system : ordered) {
    for (SystemRecord* set : system->sets) {
      if ((set->conditions.empty() && set->every == 1) || !placed.insert(set).second) continue;
      set->stage = system->stage;
      all.push_back(set);
    }
    all.push_back(system);
  }
  return all;
}

/// Whether no entity can match both lists of terms, because one requires a type that the other
/// excludes.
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
  if (access.space == Access::events) return user_name_of(*access.type) + " events";
  return (access.space == Access::resource ? "resource " : "") + std::string(access.type->name);
}

/// Whether a system writes anything that a `const World&` could see: a value, an event queue or its
/// cursor in one, its change marks, or a Local.
bool changes_world(const Requirements& requirements) {
  return !requirements.channels.empty() || !requirements.marks.empty() ||
         !requirements.locals.empty() ||
         std::ranges::any_of(requirements.accesses, &Access::writes);
}

bool conflict(const Access& first, const Access& second) {
  return (first.writes || second.writes) && first.space == second.space &&
         same_type(*first.type, *second.type) && !are_disjoint(first.filter, second.filter);
}

/// Why `later` must wait for `earlier`, in words. Empty if it need not.
std::vector<std::string> reasons_to_wait(const SystemRecord& earlier, const SystemRecord& later) {
  std::vector<std::string> reasons;
  const auto add = [&](std::string reason) {
    if (!has_text(reasons, reason)) reasons.push_back(std::move(reason));
  };
  const auto add_orders = [&](const auto& orders, const SystemRecord& wanted) {
    for (const auto& [other, set] : orders) {
      if (other != &wanted) continue;
      add(set != nullptr ? "ordered by set " + set->name : "ordered by before or after");
    }
  };
  add_orders(earlier.runs_before, later);
  add_orders(later.runs_after, earlier);
  if (std::ranges::count(later.sets, &earlier) != 0) add("conditions of set " + earlier.name);
  for (const auto& [one, other] : {std::tie(earlier, later), std::tie(later, earlier)}) {
    if (one.requirements.writes_world) add(one.name + " takes World&");
    if (one.requirements.reads_world && changes_world(other.requirements)) {
      add(one.name + " reads the whole world");
    }
  }
  for (const Access& first : earlier.requirements.accesses) {
    for (const Access& second : later.requirements.accesses) {
      if (!conflict(first, second)) continue;
      add(subject_of(first) + (first.writes ? ": written, then " : ": read, then ") +
          (second.writes ? "written" : "read"));
    }
  }
  return reasons;
}

/// Assigns a batch's systems to waves, in order. It remembers each distinct access so far, and the
/// first wave after its last use. That applies the rules of reasons_to_wait without comparing every
/// pair of systems.
class WaveFinder {
 public:
  /// Returns the first wave, from `wave` on, in which a system with these accesses can run, and
  /// records its accesses there.
  std::size_t place(const Requirements& requirements, std::size_t wave) {
    const bool changes = changes_world(requirements);
    if (requirements.reads_world) wave = std::max(wave, after_changes_);
    if (changes) wave = std::max(wave, after_reading_world_);
    for (const Access& access : requirements.accesses) {
      for (const Use& use : uses_[access.type->name_hash]) {
        if (use.free_from > wave && conflict(*use.access, access)) wave = use.free_from;
      }
    }
    if (changes) after_changes_ = std::max(after_changes_, wave + 1);
    if (requirements.reads_world) after_reading_world_ = std::max(after_reading_world_, wave + 1);
    for (const Access& access : requirements.accesses) {
      std::size_t& free_from = use_like(access).free_from;
      free_from = std::max(free_from, wave + 1);
    }
    return wave;
  }

 private:
  struct Use {
    const Access* access;
    std::size_t free_from;
  };

  Use& use_like(const Access& access) {
    std::vector<Use>& uses = uses_[access.type->name_hash];
    const auto parts = [](const Access& of) {
      return std::tuple(of.space, of.type, of.writes, of.filter.data(), of.filter.size());
    };
    const auto found = std::ranges::find_if(
        uses, [&](const Use& use) { return parts(*use.access) == parts(access); });
    return found != uses.end() ? *found : uses.emplace_back(Use{&access, 0});
  }

  /// By the hash of the type's name.
  std::unordered_map<std::uint64_t, std::vector<Use>> uses_;
  /// The first wave after every system so far that changes the world, and that takes `const
  /// World&`.
  std::size_t after_changes_ = 0;
  std::size_t after_reading_world_ = 0;
};

void add_waves(Batch& batch, std::size_t& waves_so_far) {
  const Constraints constraints(batch.systems);
  std::vector<std::size_t> earliest(batch.systems.size());
  WaveFinder finder;
  for (std::size_t i = 0; i < batch.systems.size(); ++i) {
    const std::size_t wave = finder.place(batch.systems[i]->requirements, earliest[i]);
    for (const std::size_t j : constraints.successors[i]) {
      earliest[j] = std::max(earliest[j], wave + 1);
    }
    if (wave == batch.waves.size()) batch.waves.emplace_back();
    batch.waves[wave].push_back(batch.systems[i]);
    batch.systems[i]->wave = waves_so_far + wave;
  }
  waves_so_far += batch.waves.size();
}

}  // namespace

std::vector<Stage> plan_stages(const SystemRegistry& registry) {
  resolve_constraints(registry);
  std::vector<Stage> stages;
  for (const auto& system : registry.systems) {
    if (!system->transition) continue;
    auto stage = std::ranges::find(stages, system->transition, &Stage::transition);
    if (stage == stages.end()) {
      stage = stages.insert(stage, {registry.stage_of(*system), system->transition});
    }
    stage->systems.push_back(system.get());
  }
  const std::size_t transitions = stages.size();
  for (const std::string& name : registry.stages) stages.push_back({name});
  for (const auto& system : registry.systems) {
    if (!system->transition) stages[transitions + system->stage].systems.push_back(system.get());
  }

  std::size_t waves = 0;
  std::set<const SystemRecord*> placed_sets;
  for (Stage& stage : stages) {
    stage.systems = with_sets(in_order(stage.systems), placed_sets);
    // Each change of state asks a set's conditions for itself.
    if (stage.transition) placed_sets.clear();
    for (SystemRecord* system : stage.systems) {
      const bool alone = system->requirements.writes_world;
      if (alone || stage.batches.empty() || stage.batches.back().alone) {
        stage.batches.emplace_back().alone = alone;
      }
      stage.batches.back().systems.push_back(system);
    }
    for (Batch& batch : stage.batches) add_waves(batch, waves);
  }
  return stages;
}

std::vector<std::vector<Wait>> direct_waits(const Systems& systems) {
  std::vector<std::vector<Wait>> waits(systems.size());
  // `follows[a][b]` says that a already waits for b, directly or not. Going through the earlier
  // systems from the nearest back finds each indirect wait before it would be added.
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

void Requirements::add_query(std::span<const TermInfo> terms) {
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

std::size_t Requirements::add_channel(const QueueKind& kind, bool writes) {
  for (std::size_t i = 0; i < channels.size(); ++i) {
    if (channels[i].kind == &kind && channels[i].writes == writes) return i;
  }
  accesses.push_back({Access::events, &kind.queue, writes, {}});
  Channel& channel = channels.emplace_back();
  channel.kind = &kind;
  channel.writes = writes;
  return channels.size() - 1;
}

}  // namespace inlay::detail
