#include "support/text.hpp"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>

namespace inlay::detail {
namespace {

/// How many bytes the character at the start of `text` has, or zero if it is not valid.
std::size_t character_size(std::string_view text) noexcept {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto size = static_cast<std::size_t>(std::countl_one(lead));
  if (size == 0) return 1;
  if (size == 1 || size > 4 || size > text.size()) return 0;
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char character : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >> 6 != 2) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  constexpr std::uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= lowest[size] && code <= 0x10ffff && !surrogate ? size : 0;
}

template <class Float>
bool read_with(Float (*convert)(const char*, char**), std::string_view text, Float& number) {
  // C also takes leading spaces, a plus sign, hexadecimal, and the locale's own decimal point.
  if (text.empty() || text[0] == '+' || text.find_first_of(" \t\n\v\f\r,xX") != text.npos)
    return false;
  std::string local(text);
  if (const std::size_t point = local.find('.'); point != local.npos)
    local.replace(point, 1, std::localeconv()->decimal_point);
  char* end = nullptr;
  errno = 0;
  number = convert(local.c_str(), &end);
  return end == local.data() + local.size() &&
         (errno != ERANGE || (number != 0 && std::isfinite(number)));
}

}  // namespace

bool parse_float(std::string_view text, float& number) {
  return read_with(std::strtof, text, number);
}
bool parse_float(std::string_view text, double& number) {
  return read_with(std::strtod, text, number);
}

std::string valid_utf8(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    out += size != 0 ? text.substr(0, size) : "\xef\xbf\xbd";
    text.remove_prefix(size != 0 ? size : 1);
  }
  return out;
}

std::size_t utf8_length(std::string_view text) noexcept {
  std::size_t length = 0;
  while (length < text.size()) {
    const std::size_t size = character_size(text.substr(length));
    if (size == 0) break;
    length += size;
  }
  return length;
}

std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view spaces = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
  return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string as_sentence(std::string text) {
  if (!text.ends_with('.') && !text.ends_with('?')) text += '.';
  return text;
}

std::string in_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_case);
  return lower;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) noexcept {
  return std::ranges::equal(left, right, {}, lower_case, lower_case);
}

std::optional<Entity> parse_entity(std::string_view text) noexcept {
  if (text == "null") return Entity{};
  const std::size_t split = text.find('v');
  if (split == std::string_view::npos) return std::nullopt;
  const auto index = parse_whole<std::uint32_t>(text.substr(0, split));
  const auto generation = parse_whole<std::uint32_t>(text.substr(split + 1));
  if (!index || !generation) return std::nullopt;
  return Entity::from_bits(std::uint64_t{*generation} << 32 | *index);
}

std::string in_quotes(std::string_view text) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (character == '"' || character == '\\') {
      out += {'\\', character};
    } else if (character == '\n') {
      out += "\\n";
    } else if (byte < ' ') {
      out += {'\\', 'u', '0', '0', digits[byte >> 4U], digits[byte & 15U]};
    } else {
      out += character;
    }
  }
  return out + '"';
}

}  // namespace inlay::detail
