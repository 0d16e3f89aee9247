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
  const auto found = nodes_.find(name);
  return found != nodes_.end() ? found->second.system : nullptr;
}

SystemRecord* SystemRegistry::find(std::uint64_t id) const noexcept {
  const auto found = std::ranges::lower_bound(systems, id, {}, &SystemRecord::id);
  return found != systems.end() && (*found)->id == id ? found->get() : nullptr;
}

void SystemRegistry::fail_unknown(const std::string& call, std::string_view name) const {
  Nearest nearest(name);
  for (const auto& system : systems) nearest.consider(system->name);
  fail(call + ": there is no system \"" + std::string(name) + "\"." + nearest.suggestion());
}

SystemRecord& SystemRegistry::add(std::unique_ptr<SystemRecord> system) {
  Node& named = node(system->name);
  named.system = systems.emplace_back(std::move(system)).get();
  return *named.system;
}

void SystemRegistry::remove(SystemRecord& system) {
  removed.emplace(system.name);
  unorder(system);
  node(system.name).system = nullptr;
  systems.erase(std::ranges::lower_bound(systems, system.id, {}, &SystemRecord::id));
}

void SystemRegistry::order_before(SystemRecord& system, std::string_view other) {
  OnExit undo([&, count = system.before.size()] { system.before.resize(count); });
  add_edge(system.name, system.before.emplace_back(other));
  undo.cancel();
}

void SystemRegistry::order_after(SystemRecord& system, std::string_view other) {
  OnExit undo([&, count = system.after.size()] { system.after.resize(count); });
  add_edge(system.after.emplace_back(other), system.name);
  undo.cancel();
}

void SystemRegistry::unorder(SystemRecord& system) noexcept {
  for (const std::string& other : system.before) remove_edge(system.name, other);
  for (const std::string& other : system.after) remove_edge(other, system.name);
  system.before.clear();
  system.after.clear();
}

SystemRegistry::Node& SystemRegistry::node(std::string_view name) {
  auto& [key, found] = *nodes_.try_emplace(std::string(name)).first;
  found.name = key;
  return found;
}

void SystemRegistry::add_edge(std::string_view first, std::string_view second) {
  Node& from = node(first);
  Node& to = node(second);
  require_no_cycle(from, to);
  make_room(to.earlier, 1);
  from.later.push_back(&to);
  to.earlier.push_back(&from);
}

void SystemRegistry::remove_edge(std::string_view first, std::string_view second) noexcept {
  Node& from = nodes_.find(first)->second;
  Node& to = nodes_.find(second)->second;
  from.later.erase(std::ranges::find(from.later, &to));
  to.earlier.erase(std::ranges::find(to.earlier, &from));
}

void SystemRegistry::require_no_cycle(const Node& first, const Node& second) {
  // The new edge closes a cycle if `second` already leads to `first`. Searching from both ends
  // stops as soon as either search runs out, so adding to either end of a long chain is cheap.
  Search forward(second, &Node::later);
  Search backward(first, &Node::earlier);
  while (!forward.has_reached(first)) {
    if (!forward.step()) return;
    if (!backward.has_reached(second) && !backward.step()) return;
  }
  std::string cycle(first.name);
  for (const Node* at = forward.predecessor(first); at != nullptr; at = forward.predecessor(*at)) {
    cycle.insert(0, std::string(at->name) + " -> ");
  }
  fail("running \"" + std::string(first.name) + "\" before \"" + std::string(second.name) +
       "\" would make a cycle: " + std::string(first.name) + " -> " + cycle +
       ". Take one of these orders away with unorder.");
}

}  // namespace inlay::detail
