#include "spatial/spatial_errors.hpp"

#include <inlay/core/error.hpp>
#include <inlay/spatial/detail/grid_shape.hpp>

#include <charconv>

#include "core/messages.hpp"

namespace inlay::detail {

std::string coordinate_text(double number) {
  char digits[32];
  return {digits,
          std::to_chars(digits, std::end(digits), number, std::chars_format::general, 9).ptr};
}

std::string point_text(std::span<const double> point) {
  std::string text;
  for (const double x : point) text.append(text.empty() ? "(" : ", ").append(coordinate_text(x));
  return text + ')';
}

void fail_on_grid(const char* call, const TypeInfo& position, const char* why) {
  fail(call_text(call, position) + ": " + why);
}

void fail_not_a_cell(const char* call, const TypeInfo& position, std::span<const double> point) {
  fail(call_text(call, position) + ": " + point_text(point) +
       " is in no cell. A coordinate must be a number between -2^30 and 2^30.");
}

}  // namespace inlay::detail
