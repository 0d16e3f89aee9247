#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "schedule/system_record.hpp"

namespace inlay::detail {

/// The systems, sets, stages and states that the user has added to a schedule, and the graph of
/// their `before` and `after` constraints. The graph is kept up to date so that the call that would
/// close a cycle is the one that throws.
class SystemRegistry {
 public:
  [[nodiscard]] SystemRecord* find(std::string_view name) const noexcept;
  /// These two find sets too.
  [[nodiscard]] SystemRecord* find_any(std::string_view name) const noexcept;
  [[nodiscard]] SystemRecord* find(std::uint64_t id) const noexcept;
  [[noreturn]] void fail_unknown(const std::string& call, std::string_view name) const;
  [[noreturn]] void fail_unknown_set(const SystemRecord& member, std::string_view name) const;

  /// Adds a system or a set. Its name must be unused, and its id the highest so far.
  SystemRecord& add(std::unique_ptr<SystemRecord> system);
  void remove(SystemRecord& system);

  /// Each throws, showing the cycle, if the order cannot be kept.
  void order_before(SystemRecord& system, std::string_view other);
  void order_after(SystemRecord& system, std::string_view other);
  void join_set(SystemRecord& system, std::string_view set);
  /// Removes the constraints that the system itself has stated.
  void unorder(SystemRecord& system) noexcept;
  /// The names that are ordered directly after a set's, or else before it.
  [[nodiscard]] std::vector<std::string_view> neighbours(std::string_view set, bool later) const;

  /// Each throws in the name of `call`: if there is none, and if the name is empty or taken.
  [[nodiscard]] std::size_t find_stage(const char* call, std::string_view name) const;
  void insert_stage(const char* call, std::string_view name, std::size_t position);
  /// The name of a system's stage, or of its change of state.
  [[nodiscard]] std::string stage_of(const SystemRecord& system) const;

  /// In the order added.
  std::vector<std::unique_ptr<SystemRecord>> systems;
  std::vector<std::unique_ptr<SystemRecord>> sets;
  std::vector<std::unique_ptr<StateRecord>> states;
  std::vector<std::string> stages{"update"};
  /// The stage that was added last, which new systems go into.
  std::size_t newest_stage = 0;
  /// Whether add_stage has been called. If the first call comes before any system is added, its
  /// stage replaces "update".
  bool first_stage_named = false;
  /// The names of systems that have been removed. A constraint on one is ignored, and what a world
  /// keeps for one is dropped.
  std::set<std::string, std::less<>> removed;

 private:
  /// A moment in the graph of `before` and `after`.
  struct Node {
    std::string_view name;
    std::vector<const Node*> earlier;
    std::vector<const Node*> later;
  };

  /// A name, which may not be a system's or a set's yet. An order leads from the end of one to the
  /// start of another, and a set's members lie between its start and its end.
  struct Named {
    SystemRecord* record = nullptr;
    Node start;
    Node end;
  };

  class Search;

  Named& named(std::string_view name);
  void add_order(std::string_view first, std::string_view second);
  void remove_order(std::string_view first, std::string_view second) noexcept;
  /// If the edge would close a cycle, it throws an error that starts with `action`.
  static void add_edge(Node& from, Node& to, const std::string& action);
  static void remove_edge(Node& from, Node& to) noexcept;
  static void require_no_cycle(const Node& first, const Node& second, const std::string& action);

  std::map<std::string, Named, std::less<>> names_;
};

}  // namespace inlay::detail
