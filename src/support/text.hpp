// Reading and writing users' text.
#pragma once

#include <inlay/core/entity.hpp>

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace inlay::detail {

/// With U+FFFD in place of each byte that is not part of a character.
std::string valid_utf8(std::string_view text);

/// How many bytes at the start of `text` are whole characters.
std::size_t utf8_length(std::string_view text) noexcept;

inline bool is_utf8(std::string_view text) noexcept { return utf8_length(text) == text.size(); }

/// In double quotes, escaped as JSON is. Bytes above 127 stay as they are.
std::string in_quotes(std::string_view text);

/// Without the spaces, tabs and line ends around it.
std::string_view trimmed(std::string_view text) noexcept;

/// Adds a full stop, unless the text ends a sentence already.
std::string as_sentence(std::string text);

/// For ASCII letters only, so that no locale matters.
constexpr char lower_case(char letter) noexcept {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::string in_lower_case(std::string_view text);

bool equal_ignoring_case(std::string_view left, std::string_view right) noexcept;

/// What from_chars would read, for libc++ before 20, which has none for floating-point numbers.
bool parse_float(std::string_view text, float& number);
bool parse_float(std::string_view text, double& number);

/// Empty unless all of `text` is one number that fits. `base` is as for from_chars.
template <class Number, class... Base>
std::optional<Number> parse_whole(std::string_view text, Base... base) {
  Number number{};
  if constexpr (requires { std::from_chars(text.data(), text.data(), number, base...); }) {
    const auto read = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    if (read.ec != std::errc{} || read.ptr != text.data() + text.size()) return std::nullopt;
    return number;
  } else {
    return parse_float(text, number) ? std::optional(number) : std::nullopt;
  }
}

/// Reads what to_string(Entity) writes.
std::optional<Entity> parse_entity(std::string_view text) noexcept;

}  // namespace inlay::detail
