#include <gtest/gtest.h>
#include <inlay/history/math.hpp>
#include <inlay/schedule/random.hpp>

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

namespace {

namespace math = inlay::math;
using Long = long double;

/// MinGW's sin and cos are far off for large angles, so they cannot judge.
#ifdef __MINGW32__
constexpr double largest_judged_angle = 1;
#else
constexpr double largest_judged_angle = HUGE_VAL;
#endif

/// In units of the last place.
double error_of(double found, Long exact) {
  const auto rounded = static_cast<double>(exact);
  if (std::isinf(rounded)) return found == rounded ? 0 : 9;
  const double unit =
      std::max(std::ldexp(1.0, std::max(std::ilogb(rounded), -1100) - 52), 0x1p-1074);
  return static_cast<double>(std::abs(found - exact) / unit);
}

TEST(PortableMath, IsWithinOneUnitAndGivesPinnedBits) {
  inlay::Random random{1};
  const auto any = [&](int low, int high) {
    const double mantissa = random.between(-2.0, 2.0);
    return std::ldexp(mantissa, random.between(low, high));
  };
  std::uint64_t digest = 0;
  double worst[6] = {};
  const auto check = [&](int which, double found, Long exact) {
    digest = inlay::Random{digest ^ std::bit_cast<std::uint64_t>(found)}.bits();
    worst[which] = std::max(worst[which], std::isnan(found) ? 9 : error_of(found, exact));
  };
  for (int i = 0; i < 20'000; ++i) {
    for (const double x : {any(-30, 24), any(-1060, 1022), i * (std::numbers::pi / 2),
                           6381956970095103.0 * 0x1p797}) {
      const bool judged = std::abs(x) <= largest_judged_angle;
      check(0, math::sin(x), judged ? std::sin(Long{x}) : math::sin(x));
      check(1, math::cos(x), judged ? std::cos(Long{x}) : math::cos(x));
      const double near = x * any(-4, 0) / 2;
      for (const double y : {near, any(-1060, 1022)})
        check(2, math::atan2(y, x), std::atan2(Long{y}, Long{x}));
    }
    for (const double x : {any(-60, 3), random.between(-750.0, 712.0)})
      check(3, math::exp(x), std::exp(Long{x}));
    for (const double x : {std::abs(any(-1040, 1022)), 1 + any(-40, -2)}) {
      check(4, math::log(x), std::log(Long{x}));
      const double y = random.between(-750.0, 712.0) / math::log(x);
      check(5, math::pow(x, y), std::pow(Long{x}, Long{y}));
    }
  }
  EXPECT_EQ(digest, 13417605272818035005U);
  if (std::numeric_limits<Long>::digits < 64)
    GTEST_SKIP() << "long double is too short to judge by";
  for (const double error : worst) EXPECT_LT(error, 1.0);
}

TEST(PortableMath, TreatsSpecialValuesAsCDoes) {
  const auto same = [](double found, double expected) {
    if (std::isnan(expected)) return std::bit_cast<std::uint64_t>(found) == 0x7ff8000000000000;
    return std::signbit(found) == std::signbit(expected) &&
           (found == expected || (expected != 0 && std::abs(found / expected - 1) < 3e-16));
  };
  std::vector<double> values{0, 0.5, 1, 2, 3, 1e308, 5e-324, HUGE_VAL, std::nan("")};
  for (const double value : std::vector(values)) values.push_back(-value);
  for (const double x : values) {
    if (!std::isfinite(x) || std::abs(x) <= largest_judged_angle) {
      EXPECT_TRUE(same(math::sin(x), std::sin(x)) && same(math::cos(x), std::cos(x))) << x;
    }
    EXPECT_TRUE(same(math::exp(x), std::exp(x)) && same(math::log(x), std::log(x))) << x;
    for (const double y : values) {
      EXPECT_TRUE(same(math::atan2(y, x), std::atan2(y, x))) << y << ", " << x;
      EXPECT_TRUE(same(math::pow(x, y), std::pow(x, y))) << x << ", " << y;
    }
  }
  EXPECT_EQ(math::pow(10, 15), 1e15);
  EXPECT_EQ(math::pow(-3.F, 3.F), -27.F);
  EXPECT_EQ(math::sin(0.5F), 0.47942555F);
}

}  // namespace
