// Numbers of about 100 bits, each the sum of two doubles. Rounding errors are recovered exactly, so
// the compiler must neither fuse nor reorder this arithmetic.
#pragma once

namespace inlay::detail {

struct Wide {
  double high = 0;
  /// At most half a unit in the last place of `high`.
  double low = 0;
};

constexpr Wide exact_sum(double left, double right) noexcept {
  const double sum = left + right;
  const double taken = sum - left;
  return {sum, (left - (sum - taken)) + (right - taken)};
}

/// Cuts each factor into halves whose products are exact. Both are below 2^995.
constexpr Wide exact_product(double left, double right) noexcept {
  const auto halves = [](double number) {
    const double spread = number * (0x1p27 + 1);
    const double high = spread - (spread - number);
    return Wide{high, number - high};
  };
  const Wide a = halves(left);
  const Wide b = halves(right);
  const double product = left * right;
  return {product, a.high * b.high - product + a.high * b.low + a.low * b.high + a.low * b.low};
}

constexpr Wide operator-(Wide number) noexcept { return {-number.high, -number.low}; }

constexpr Wide operator+(Wide left, Wide right) noexcept {
  const Wide sum = exact_sum(left.high, right.high);
  return exact_sum(sum.high, sum.low + (left.low + right.low));
}

constexpr Wide operator*(Wide left, Wide right) noexcept {
  const Wide product = exact_product(left.high, right.high);
  return exact_sum(product.high, product.low + (left.high * right.low + left.low * right.high));
}

constexpr Wide operator/(Wide left, Wide right) noexcept {
  const double guess = left.high / right.high;
  const Wide rest = left + -(right * Wide{guess});
  return exact_sum(guess, rest.high / right.high);
}

}  // namespace inlay::detail
