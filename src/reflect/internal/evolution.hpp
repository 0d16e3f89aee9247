// What a game has said about how its types have changed. The io module fills it in and acts on it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>

namespace inlay {

class Migration;

namespace detail {

struct Evolution {
  std::uint32_t version = 0;
  /// From "Type", or "Type.member", to the name that took its place.
  std::map<std::string, std::string, std::less<>> renamed;
  /// Named likewise.
  std::set<std::string, std::less<>> dropped;
  /// By the version that each leads to.
  std::map<std::uint32_t, std::function<void(Migration&)>> steps;

  /// Follows renames from `name` until `exists` is true of it or they end. `owner` is empty for a
  /// type, and otherwise a type's name and a dot.
  template <class Exists>
  [[nodiscard]] std::string latest(const std::string& owner, std::string name,
                                   Exists exists) const {
    for (std::size_t turn = 0; turn < renamed.size() && !exists(name); ++turn) {
      const auto next = renamed.find(owner + name);
      if (next == renamed.end()) break;
      name = next->second;
    }
    return name;
  }
};

}  // namespace detail
}  // namespace inlay
