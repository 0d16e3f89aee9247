// Each function brings its argument into a small range, in Wide arithmetic, and sums a Taylor
// series there. Of libm it calls only what is exact: floor, fmod, frexp and ldexp.

#include <inlay/history/math.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

#include "history/wide.hpp"

namespace inlay::math {
namespace {

using detail::exact_sum;
using detail::Wide;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Wide half_pi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54};
/// The first part is short, so that its product with any exponent is exact.
constexpr Wide ln2_parts{0x1.62e42fefa2000p-1, 0x1.9ef35793c7673p-41};

/// The sum of x^i / (first + i * stride)!, for i below Count.
template <std::size_t Count, int First, int Stride>
double factorial_series(double x) noexcept {
  static constexpr auto terms = [] {
    std::array<double, Count> all{};
    double factorial = 1;
    for (int n = 1, found = 0; found < static_cast<int>(Count); ++n) {
      factorial *= n;
      if (n >= First && (n - First) % Stride == 0)
        all[static_cast<std::size_t>(found++)] = 1 / factorial;
    }
    return all;
  }();
  double sum = 0;
  for (std::size_t i = Count; i-- > 0;) sum = sum * x + terms[i];
  return sum;
}

/// The sum of x^i / (first + 2 i), up to a divisor of `last`.
double odd_series(double x, int first, int last) noexcept {
  double sum = 0;
  for (int odd = last; odd >= first; odd -= 2) sum = sum * x + 1.0 / odd;
  return sum;
}

/// An angle as quarter turns, modulo 4, and a rest of at most an eighth of a turn.
struct Reduced {
  unsigned quarters = 0;
  Wide rest;
};

/// Multiplies by just those bits of 2/pi that decide the quarter and the rest.
Reduced reduce_huge(double angle) noexcept {
  static constexpr std::uint32_t two_over_pi[] = {
      0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
      0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
      0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b,
      0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7,
      0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1,
      0x1f8d5d08, 0x56033046, 0xfc7b6bab, 0xf0cfbc20};
  int exponent = 0;
  const auto mantissa = static_cast<std::uint64_t>(std::ldexp(std::frexp(angle, &exponent), 53));
  // The angle is these three digits, in base 2^32, times 2^(32 * (scale - 2)).
  const int scale = (exponent - 53 + 64) / 32;
  const int shift = (exponent - 53 + 64) % 32;
  const std::uint64_t digits[] = {mantissa << shift & 0xffffffff,
                                  mantissa >> (32 - shift) & 0xffffffff,
                                  mantissa >> 32 >> (32 - shift)};

  // The product's whole part is digit 0, and each later digit is worth 2^-32 of the one before.
  std::array<std::uint64_t, 8> product{};
  for (std::size_t place = product.size(); place-- > 0;) {
    for (int i = 0; i < 3; ++i) {
      const int source = static_cast<int>(place) + scale - 3 + i;
      const std::uint64_t part = source < 0 || source >= 39 ? 0 : digits[i] * two_over_pi[source];
      product[place] += part & 0xffffffff;
      if (place > 0) product[place - 1] += part >> 32;
    }
    if (place > 0) product[place - 1] += product[place] >> 32;
    product[place] &= 0xffffffff;
  }
  const bool rounds_up = product[1] >> 31 != 0;
  Wide fraction;
  for (std::size_t place = 6; place > 0; --place) {
    const std::uint64_t digit = rounds_up ? 0xffffffff - product[place] : product[place];
    fraction =
        fraction + Wide{std::ldexp(static_cast<double>(digit), -32 * static_cast<int>(place))};
  }
  return {static_cast<unsigned>(product[0]) + (rounds_up ? 1 : 0),
          (rounds_up ? -fraction : fraction) * half_pi};
}

/// The angle is finite and not negative.
Reduced reduce(double angle) noexcept {
  if (angle >= 0x1p20) return reduce_huge(angle);
  // Pi/2 in parts of 32 bits, whose products with the count are exact.
  const double count = std::floor(angle * (2 / std::numbers::pi) + 0.5);
  const Wide rest = exact_sum(angle - count * 0x1.921fb544p+0, -count * 0x1.0b4611a6p-34) +
                    Wide{-count * 0x1.3198a2ep-69} + Wide{-count * 0x1.b839a252049c1p-104};
  return {static_cast<unsigned>(count), rest};
}

double sine_of(Reduced angle) noexcept {
  const auto [x, low] = angle.rest;
  const Wide square = detail::exact_product(x, x);
  const double z = square.high;
  double sine = 0;
  if (angle.quarters % 2 == 0) {
    sine = x + (low * (1 - z / 2) - x * z * factorial_series<8, 3, 2>(-z));
  } else {
    const Wide start = exact_sum(1, -z / 2);
    sine =
        start.high + (start.low - square.low / 2 - x * low + z * z * factorial_series<8, 4, 2>(-z));
  }
  return angle.quarters % 4 < 2 ? sine : -sine;
}

double exp_of(Wide x) noexcept {
  if (x.high > 710) return infinity;
  if (x.high < -746) return 0;
  const double twos = std::floor(x.high * std::numbers::log2e + 0.5);
  const auto [rest, low] = exact_sum(x.high - twos * ln2_parts.high, x.low - twos * ln2_parts.low);
  const Wide start = exact_sum(1, rest);
  const double tail = start.low + low * start.high + rest * rest * factorial_series<13, 2, 1>(rest);
  // In two steps, so that the one that rounds a tiny result is a multiplication.
  const int half = static_cast<int>(twos) / 2;
  return std::ldexp(start.high + tail, half) * std::ldexp(1.0, static_cast<int>(twos) - half);
}

/// Sums the series of 2 atanh(s). `x` is positive and finite.
Wide log_of(double x) noexcept {
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  constexpr Wide third = Wide{1} / Wide{3};
  constexpr Wide fifth = Wide{1} / Wide{5};
  const Wide s = Wide{mantissa - 1} / exact_sum(mantissa, 1);
  const Wide z = s * s;
  const Wide half = s + s * z * (third + z * (fifth + Wide{z.high * odd_series(z.high, 7, 29)}));
  return exact_sum(exponent * ln2_parts.high, exponent * ln2_parts.low) +
         Wide{2 * half.high, 2 * half.low};
}

/// The angle whose tangent is `small / large`, which is at most 1. `large` is positive and finite.
Wide angle_of(double small, double large) noexcept {
  // Those of 0, 1/8, 2/8 and so on.
  static constexpr Wide known[] = {{0, 0},
                                   {0x1.fd5ba9aac2f6ep-4, -0x1.cd37686760c17p-59},
                                   {0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57},
                                   {0x1.6f61941e4def1p-2, -0x1.c63aae6f6e918p-56},
                                   {0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56},
                                   {0x1.1e00babdefeb4p-1, -0x1.928df287a668fp-58},
                                   {0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56},
                                   {0x1.700a7c5784634p-1, -0x1.8c34d25aadef6p-56},
                                   {0x1.921fb54442d18p-1, 0x1.1a62633145c07p-55}};
  if (small / large < 0x1p-60) return {small / large};
  int exponent = 0;
  const double divisor = std::frexp(large, &exponent);
  const Wide tangent = Wide{std::ldexp(small, -exponent)} / Wide{divisor};
  const double eighths = std::floor(8 * tangent.high + 0.5);
  const Wide near{eighths / 8};
  const Wide u = (tangent + -near) / (Wide{1} + tangent * near);
  const double z = u.high * u.high;
  return known[static_cast<std::size_t>(eighths)] + u + Wide{-u.high * z * odd_series(-z, 3, 17)};
}

/// `base` is not negative.
double power_of(double base, double exponent) noexcept {
  if (base == 1) return 1;
  if (base == 0 || base == infinity || std::abs(exponent) > 0x1p70) {
    return (base > 1) == (exponent > 0) ? infinity : 0;
  }
  return exp_of(log_of(base) * Wide{exponent});
}

}  // namespace

double sin(double radians) noexcept {
  if (!std::isfinite(radians)) return not_a_number;
  const double sine = sine_of(reduce(std::abs(radians)));
  return std::signbit(radians) ? -sine : sine;
}

double cos(double radians) noexcept {
  if (!std::isfinite(radians)) return not_a_number;
  Reduced angle = reduce(std::abs(radians));
  ++angle.quarters;
  return sine_of(angle);
}

double atan2(double y, double x) noexcept {
  if (std::isnan(y) || std::isnan(x)) return not_a_number;
  double rise = std::abs(y);
  double run = std::abs(x);
  if (rise == infinity || run == infinity) {
    rise = rise == infinity ? 1 : 0;
    run = run == infinity ? 1 : 0;
  }
  Wide angle = rise == 0 ? Wide{} : angle_of(std::min(rise, run), std::max(rise, run));
  if (rise > run) angle = half_pi + -angle;
  if (std::signbit(x)) angle = half_pi + half_pi + -angle;
  return std::copysign(angle.high, y);
}

double exp(double x) noexcept { return std::isnan(x) ? not_a_number : exp_of({x}); }

double log(double x) noexcept {
  if (std::isnan(x) || x < 0) return not_a_number;
  if (x == 0) return -infinity;
  return x == infinity ? x : log_of(x).high;
}

double pow(double base, double exponent) noexcept {
  if (exponent == 0 || base == 1) return 1;
  if (std::isnan(base) || std::isnan(exponent)) return not_a_number;
  if (base < 0 && base != -infinity && std::floor(exponent) != exponent) return not_a_number;
  const double size = power_of(std::abs(base), exponent);
  const bool odd = std::isfinite(exponent) && std::abs(std::fmod(exponent, 2)) == 1;
  return std::signbit(base) && odd ? -size : size;
}

}  // namespace inlay::math
