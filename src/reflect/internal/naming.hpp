// The rules for names of types, fields and enumerators.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "support/nearest.hpp"
#include "support/problem.hpp"
#include "support/text.hpp"

namespace inlay::detail {

/// Why it is not a name, or nothing.
Outcome check_name(std::string_view name);

/// `Body` for `game::Body`, and for `game::Body<int>`.
std::string unqualified(std::string_view spelling);

/// A user's text, in quotes and cut short, for a message.
std::string shown(std::string_view text);

/// The item of exactly this name, or else the only one that has it in another case, or else null.
template <class Items, class NameOf>
auto find_named(const Items& items, std::string_view name, NameOf name_of) noexcept {
  decltype(&*items.begin()) loose = nullptr;
  std::size_t loose_count = 0;
  for (const auto& item : items) {
    const std::string& own = std::invoke(name_of, item);
    if (own == name) return &item;
    if (!equal_ignoring_case(own, name)) continue;
    loose = &item;
    ++loose_count;
  }
  return loose_count == 1 ? loose : nullptr;
}

/// Suggests the nearest name or, if none is near, lists a few.
template <class Items, class NameOf>
std::string suggest(const Items& items, std::string_view name, NameOf name_of) {
  constexpr std::size_t most_listed = 8;
  Nearest nearest(name);
  std::string all;
  for (const auto& item : items) {
    const std::string& own = std::invoke(name_of, item);
    nearest.consider(own);
    if (items.size() <= most_listed) all.append(all.empty() ? " It has " : ", ").append(own);
  }
  if (std::string suggestion = nearest.suggestion(); !suggestion.empty()) return suggestion;
  return all.empty() ? all : all + '.';
}

}  // namespace inlay::detail
