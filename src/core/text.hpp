// Reading and writing users' text.
#pragma once

#include <inlay/core/entity.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace inlay::detail {

/// With U+FFFD in place of each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

/// In double quotes, escaped as JSON is. Bytes above 127 stay as they are.
std::string in_quotes(std::string_view text);

/// Without the spaces, tabs and line ends around it.
std::string_view trimmed(std::string_view text) noexcept;

/// For ASCII letters only, so that no locale matters.
constexpr char lower_case(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) noexcept;

/// Reads what to_string(Entity) writes.
std::optional<Entity> parse_entity(std::string_view text) noexcept;

}  // namespace inlay::detail
