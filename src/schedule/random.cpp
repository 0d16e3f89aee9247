#include <inlay/core/error.hpp>
#include <inlay/schedule/random.hpp>

#include <cmath>
#include <numbers>

namespace inlay {
namespace {

/// The logarithm of a positive number, from operations that IEEE 754 fixes to the bit. It sums the
/// series of 2 atanh(s), which twelve terms bring below a double's precision.
double portable_log(double value) noexcept {
  int exponent = 0;
  double mantissa = std::frexp(value, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  const double s = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  for (int odd = 23; odd > 0; odd -= 2) sum = sum * s * s + 1.0 / odd;
  return 2 * s * sum + exponent * std::numbers::ln2;
}

}  // namespace

void detail::fail_random(const char* call, const char* rule) {
  fail(std::string("Random::") + call + ": " + rule + ".");
}

double Random::normal(double mean, double deviation) noexcept {
  // Marsaglia's polar method, which needs no sine.
  while (true) {
    const double x = between(-1.0, 1.0);
    const double y = between(-1.0, 1.0);
    const double square = x * x + y * y;
    if (square > 0 && square < 1) {
      return mean + deviation * x * std::sqrt(-2 * portable_log(square) / square);
    }
  }
}

double Random::exponential(double mean) noexcept { return 0 - mean * portable_log(1 - unit()); }

}  // namespace inlay
