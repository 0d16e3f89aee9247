#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "schedule/system_record.hpp"

namespace inlay::detail {

/// Everything that the user has added to a schedule.
class Roster {
 public:
  [[nodiscard]] SystemRecord* find(std::string_view name) const noexcept;
  [[nodiscard]] SystemRecord* find(std::uint64_t id) const noexcept;
  [[noreturn]] void fail_unknown(const std::string& call, std::string_view name) const;

  /// Its name is free, and its id the highest so far.
  SystemRecord& add(std::unique_ptr<SystemRecord> system);
  void remove(SystemRecord& system);

  /// Each throws, showing the cycle, if the order cannot be kept.
  void order_before(SystemRecord& system, std::string_view other);
  void order_after(SystemRecord& system, std::string_view other);
  /// Takes away the orders that the system itself states.
  void unorder(SystemRecord& system) noexcept;

  /// In the order added.
  std::vector<std::unique_ptr<SystemRecord>> systems;
  std::vector<std::string> stages{"update"};
  /// Until then, a stage that is added before any system replaces the first.
  bool first_stage_named = false;
  /// Names that were systems once.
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
