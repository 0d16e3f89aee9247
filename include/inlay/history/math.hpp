// Functions that give the same bits on every platform, which those of libm do not. They use only
// arithmetic that IEEE 754 fixes. `std::sqrt` is already such a function.
//
// Each is within 1 unit in the last place of the true value, for any argument. Zeros, infinities
// and NaN give what C gives, and every NaN that comes out is the same one.
#pragma once

#include <concepts>

namespace inlay::math {

[[nodiscard]] double sin(double radians) noexcept;
[[nodiscard]] double cos(double radians) noexcept;
[[nodiscard]] double atan2(double y, double x) noexcept;
[[nodiscard]] double exp(double x) noexcept;
[[nodiscard]] double log(double x) noexcept;
[[nodiscard]] double pow(double base, double exponent) noexcept;

// For floats. They are templates so that an integer argument chooses the double.

template <std::same_as<float> T>
[[nodiscard]] T sin(T radians) noexcept {
  return static_cast<T>(sin(static_cast<double>(radians)));
}

template <std::same_as<float> T>
[[nodiscard]] T cos(T radians) noexcept {
  return static_cast<T>(cos(static_cast<double>(radians)));
}

template <std::same_as<float> T>
[[nodiscard]] T atan2(T y, T x) noexcept {
  return static_cast<T>(atan2(static_cast<double>(y), static_cast<double>(x)));
}

template <std::same_as<float> T>
[[nodiscard]] T exp(T x) noexcept {
  return static_cast<T>(exp(static_cast<double>(x)));
}

template <std::same_as<float> T>
[[nodiscard]] T log(T x) noexcept {
  return static_cast<T>(log(static_cast<double>(x)));
}

template <std::same_as<float> T>
[[nodiscard]] T pow(T base, T exponent) noexcept {
  return static_cast<T>(pow(static_cast<double>(base), static_cast<double>(exponent)));
}

}  // namespace inlay::math
