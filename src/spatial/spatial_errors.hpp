#pragma once

#include <span>
#include <string>

namespace inlay::detail {

/// With up to 9 digits, which tell any two floats apart.
std::string coordinate_text(double number);
/// `(1.5, nan)`.
std::string point_text(std::span<const double> point);

}  // namespace inlay::detail
