#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "schedule/system_record.hpp"

namespace inlay::detail {

/// The systems and stages that the user has added to a schedule, and the graph of their `before`
/// and `after` constraints. The graph is kept up to date so that the call that would close a cycle
/// is the one that throws.
class SystemRegistry {
 public:
  [[nodiscard]] SystemRecord* find(std::string_view name) const noexcept;
  [[nodiscard]] SystemRecord* find(std::uint64_t id) const noexcept;
  [[noreturn]] void fail_unknown(const std::string& call, std::string_view name) const;

  /// The system's name must be unused, and its id the highest so far.
  SystemRecord& add(std::unique_ptr<SystemRecord> system);
  void remove(SystemRecord& system);

  /// Each throws, showing the cycle, if the order cannot be kept.
  void order_before(SystemRecord& system, std::string_view other);
  void order_after(SystemRecord& system, std::string_view other);
  /// Removes the constraints that the system itself has stated.
  void unorder(SystemRecord& system) noexcept;

  /// In the order added.
  std::vector<std::unique_ptr<SystemRecord>> systems;
  std::vector<std::string> stages{"update"};
  /// Whether add_stage has been called. If the first call comes before any system is added, its
  /// stage replaces "update".
  bool first_stage_named = false;
  /// The names of systems that have been removed. A constraint on one is ignored, and what a world
  /// keeps for one is dropped.
  std::set<std::string, std::less<>> removed;

 private:
  /// A name in the graph of `before` and `after`, which may not be a system's yet.
  struct Node {
    std::string_view name;
    SystemRecord* system = nullptr;
    std::vector<const Node*> earlier;
    std::vector<const Node*> later;
  };

  class Search;

  Node& node(std::string_view name);
  void add_edge(std::string_view first, std::string_view second);
  void remove_edge(std::string_view first, std::string_view second) noexcept;
  static void require_no_cycle(const Node& first, const Node& second);

  std::map<std::string, Node, std::less<>> nodes_;
};

}  // namespace inlay::detail
