#include "schedule/system_registry.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/pool.hpp"
#include "support/nearest.hpp"

namespace inlay::detail {

/// A breadth-first search along `earlier` or `later` edges. It takes one edge per step, so that two
/// searches can alternate.
class SystemRegistry::Search {
 public:
  Search(const Node& start, std::vector<const Node*> Node::* edges)
      : edges_(edges), reached_{&start}, reached_from_{{&start, nullptr}} {}

  [[nodiscard]] bool has_reached(const Node& node) const { return reached_from_.contains(&node); }
  [[nodiscard]] const Node* predecessor(const Node& node) const { return reached_from_.at(&node); }

  /// False if there is no edge left to follow.
  bool step() {
    for (; node_ < reached_.size(); ++node_, edge_ = 0) {
      const Node* const from = reached_[node_];
      if (edge_ == (from->*edges_).size()) continue;
      const Node* const to = (from->*edges_)[edge_++];
      if (reached_from_.emplace(to, from).second) reached_.push_back(to);
      return true;
    }
    return false;
  }

 private:
  std::vector<const Node*> Node::* edges_;
  std::vector<const Node*> reached_;
  std::unordered_map<const Node*, const Node*> reached_from_;
  std::size_t node_ = 0;
  std::size_t edge_ = 0;
};

SystemRecord* SystemRegistry::find(std::string_view name) const noexcept {
  SystemRecord* const found = find_any(name);
  return found != nullptr && !found->is_set ? found : nullptr;
}

SystemRecord* SystemRegistry::find_any(std::string_view name) const noexcept {
  const auto found = names_.find(name);
  return found != names_.end() ? found->second.record : nullptr;
}

SystemRecord* SystemRegistry::find(std::uint64_t id) const noexcept {
  for (const auto* records : {&systems, &sets}) {
    const auto found = std::ranges::lower_bound(*records, id, {}, &SystemRecord::id);
    if (found != records->end() && (*found)->id == id) return found->get();
  }
  return nullptr;
}

void SystemRegistry::fail_unknown(const std::string& call, std::string_view name) const {
  Nearest nearest(name);
  for (const auto& [known, each] : names_) {
    if (each.record != nullptr && known != name) nearest.consider(known);
  }
  fail(call + ": there is no system \"" + std::string(name) + "\"." + nearest.suggestion());
}

void SystemRegistry::fail_unknown_set(const SystemRecord& member, std::string_view name) const {
  Nearest nearest(name);
  for (const auto& set : sets) nearest.consider(set->name);
  fail("run: " + describe(member) + " is in a set, but there is no set \"" + std::string(name) +
       "\"." + nearest.suggestion() + " A new one needs Schedule::set.");
}

SystemRecord& SystemRegistry::add(std::unique_ptr<SystemRecord> system) {
  Named& entry = named(system->name);
  auto& records = system->is_set ? sets : systems;
  entry.record = records.emplace_back(std::move(system)).get();
  return *entry.record;
}

void SystemRegistry::remove(SystemRecord& system) {
  removed.emplace(system.name);
  unorder(system);
  Named& entry = named(system.name);
  for (const std::string& name : system.set_names) {
    Named& set = names_.find(name)->second;
    remove_edge(set.start, entry.start);
    remove_edge(entry.end, set.end);
  }
  entry.record = nullptr;
  systems.erase(std::ranges::lower_bound(systems, system.id, {}, &SystemRecord::id));
}

void SystemRegistry::order_before(SystemRecord& system, std::string_view other) {
  OnExit undo([&, count = system.before.size()] { system.before.resize(count); });
  add_order(system.name, system.before.emplace_back(other));
  undo.cancel();
}

void SystemRegistry::order_after(SystemRecord& system, std::string_view other) {
  OnExit undo([&, count = system.after.size()] { system.after.resize(count); });
  add_order(system.after.emplace_back(other), system.name);
  undo.cancel();
}

void SystemRegistry::join_set(SystemRecord& system, std::string_view set) {
  if (std::ranges::count(system.set_names, set) != 0) return;
  Named& member = named(system.name);
  Named& group = named(set);
  const std::string action = "putting \"" + system.name + "\" in \"" + std::string(set) + '"';
  add_edge(group.start, member.start, action);
  OnExit undo_start([&] { remove_edge(group.start, member.start); });
  add_edge(member.end, group.end, action);
  OnExit undo_end([&] { remove_edge(member.end, group.end); });
  system.set_names.emplace_back(set);
  undo_start.cancel();
  undo_end.cancel();
}

void SystemRegistry::unorder(SystemRecord& system) noexcept {
  for (const std::string& other : system.before) remove_order(system.name, other);
  for (const std::string& other : system.after) remove_order(other, system.name);
  system.before.clear();
  system.after.clear();
}

std::vector<std::string_view> SystemRegistry::neighbours(std::string_view set, bool later) const {
  const Named& entry = names_.find(set)->second;
  std::vector<std::string_view> names;
  for (const Node* node : later ? entry.end.later : entry.start.earlier)
    names.push_back(node->name);
  return names;
}

std::size_t SystemRegistry::find_stage(const char* call, std::string_view name) const {
  const auto found = std::ranges::find(stages, name);
  if (found != stages.end()) return static_cast<std::size_t>(found - stages.begin());
  Nearest nearest(name);
  for (const std::string& stage : stages) nearest.consider(stage);
  fail(std::string(call) + ": there is no stage \"" + std::string(name) + "\"." +
       nearest.suggestion() + " A new one needs add_stage.");
}

void SystemRegistry::insert_stage(const char* call, std::string_view name, std::size_t position) {
  if (name.empty()) fail(std::string(call) + ": a stage needs a name.");
  if (std::ranges::count(stages, name) != 0) {
    fail(std::string(call) + ": there is already a stage \"" + std::string(name) +
         "\". Use in_stage.");
  }
  stages.emplace(stages.begin() + static_cast<std::ptrdiff_t>(position), name);
  for (const auto& system : systems) system->stage += system->stage >= position ? 1 : 0;
  newest_stage = position;
  first_stage_named = true;
}

std::string SystemRegistry::stage_of(const SystemRecord& system) const {
  if (!system.transition) return stages[system.stage];
  const auto& [state, value, entering] = *system.transition;
  return (entering ? "entering " : "leaving ") + std::string(state->type->name) + ' ' +
         std::to_string(value);
}

SystemRegistry::Named& SystemRegistry::named(std::string_view name) {
  if (const auto found = names_.find(name); found != names_.end()) return found->second;
  Named fresh;
  fresh.start.later.resize(1);
  fresh.end.earlier.resize(1);
  auto& [key, entry] = *names_.emplace(name, std::move(fresh)).first;
  entry.start.name = entry.end.name = key;
  entry.start.later.front() = &entry.end;
  entry.end.earlier.front() = &entry.start;
  return entry;
}

void SystemRegistry::add_order(std::string_view first, std::string_view second) {
  add_edge(named(first).end, named(second).start,
           "running \"" + std::string(first) + "\" before \"" + std::string(second) + '"');
}

void SystemRegistry::remove_order(std::string_view first, std::string_view second) noexcept {
  remove_edge(names_.find(first)->second.end, names_.find(second)->second.start);
}

void SystemRegistry::add_edge(Node& from, Node& to, const std::string& action) {
  require_no_cycle(from, to, action);
  make_room(to.earlier, 1);
  from.later.push_back(&to);
  to.earlier.push_back(&from);
}

void SystemRegistry::remove_edge(Node& from, Node& to) noexcept {
  from.later.erase(std::ranges::find(from.later, &to));
  to.earlier.erase(std::ranges::find(to.earlier, &from));
}

void SystemRegistry::require_no_cycle(const Node& first, const Node& second,
                                      const std::string& action) {
  // The new edge closes a cycle if `second` already leads to `first`. Searching from both ends
  // stops as soon as either search runs out, so adding to either end of a long chain is cheap.
  Search forward(second, &Node::later);
  Search backward(first, &Node::earlier);
  while (!forward.has_reached(first)) {
    if (!forward.step()) return;
    if (!backward.has_reached(second) && !backward.step()) return;
  }
  std::string cycle(first.name);
  for (const Node* at = &first; at != &second; at = forward.predecessor(*at)) {
    const std::string_view earlier = forward.predecessor(*at)->name;
    if (earlier != at->name) cycle.insert(0, std::string(earlier) + " -> ");
  }
  fail(action + " would make a cycle: " + std::string(first.name) + " -> " + cycle +
       ". Take one of these orders away with unorder.");
}

}  // namespace inlay::detail
