// The rules for names of types, fields and enumerators, and the look-ups and suggestions that every
// module uses for a name that a user has typed.
#pragma once

#include <inlay/reflect/type.hpp>

#include <functional>
#include <string>
#include <string_view>

#include "support/nearest.hpp"
#include "support/problem.hpp"
#include "support/text.hpp"
#include "support/type_names.hpp"

namespace inlay::detail {

/// What the names of the library's own types start with.
inline constexpr std::string_view own_prefix = "inlay::";

/// Why it is not a name, or nothing.
Outcome check_name(std::string_view name);
/// Throws that in the name of `call`.
void require_valid_name(const char* call, std::string_view name);

/// By Form: what the names of types and a manifest call it. Primitives have names of their own.
inline constexpr std::string_view form_names[] = {
    "",       "",      "",       "",         "enum",    "",    "",
    "record", "array", "vector", "optional", "variant", "set", "map"};

inline std::string form_name(Form form) {
  return std::string(form_names[static_cast<std::size_t>(form)]);
}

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
