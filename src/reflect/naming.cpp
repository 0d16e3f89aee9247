#include "reflect/internal/naming.hpp"

#include <inlay/reflect/detail/shape.hpp>

#include <algorithm>

namespace inlay::detail {

Outcome check_name(std::string_view name) {
  constexpr std::size_t longest = 200;
  const auto fits = [](char letter) { return is_name_letter(letter) || letter == ':'; };
  if (!name.empty() && name.size() <= longest && std::ranges::all_of(name, fits) &&
      valid_utf8(name) == name) {
    return {};
  }
  return Problem{shown(name) +
                 " is not a name, which has 1 to 200 letters, digits, underscores and colons."};
}

void require_valid_name(const char* call, std::string_view name) {
  if (const Outcome problem = check_name(name)) fail(problem->text(call));
}

std::string time_unit(std::intmax_t numerator, std::intmax_t denominator) {
  struct Unit {
    std::intmax_t numerator;
    std::intmax_t denominator;
    const char* name;
  };
  static constexpr Unit units[] = {{1, 1'000'000'000, "nanoseconds"},
                                   {1, 1'000'000, "microseconds"},
                                   {1, 1000, "milliseconds"},
                                   {1, 1, "seconds"},
                                   {60, 1, "minutes"},
                                   {3600, 1, "hours"},
                                   {86'400, 1, "days"}};
  for (const Unit& unit : units) {
    if (unit.numerator == numerator && unit.denominator == denominator) return unit.name;
  }
  return "units of " + std::to_string(numerator) +
         (denominator != 1 ? '/' + std::to_string(denominator) : "") + " s";
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  return in_quotes(valid_utf8(text.substr(0, longest)) + (text.size() > longest ? "..." : ""));
}

}  // namespace inlay::detail
