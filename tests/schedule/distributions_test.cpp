// Compares Random's distributions with their exact laws, which are worked out with libm. The seeds
// are fixed, and a correct sampler passes each comparison for all but one seed in a million.

#include <gtest/gtest.h>

#include <inlay/schedule/random.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>
#include <limits>
#include <list>
#include <sstream>
#include <utility>
#include <vector>

#include "support/expect_error.hpp"

namespace {

using inlay::Random;

constexpr int sample_size = 40'000;
constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

template <class Draw>
std::vector<double> sample_of(Draw draw) {
  std::vector<double> sample(sample_size);
  for (double& value : sample) value = static_cast<double>(draw());
  return sample;
}

/// A chi-square test against the probabilities of `first`, `first` + 1 and so on, which are in
/// proportion to `weights`. Neighbours are joined until each class expects 100 draws.
void expect_counts(const std::vector<double>& sample, double first,
                   const std::vector<double>& weights) {
  std::vector<int> counts(weights.size());
  for (const double value : sample) {
    ASSERT_TRUE(value >= first && value - first < static_cast<double>(counts.size())) << value;
    ++counts[static_cast<std::size_t>(value - first)];
  }
  double total = 0;
  for (const double weight : weights) total += weight;
  double statistic = 0;
  double freedom = -1;
  double expected = 0;
  double seen = 0;
  double left = sample_size;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    expected += sample_size * weights[i] / total;
    seen += counts[i];
    if (i + 1 < weights.size() && (expected < 100 || left - expected < 100)) continue;
    statistic += (seen - expected) * (seen - expected) / expected;
    ++freedom;
    left -= expected;
    expected = seen = 0;
  }
  ASSERT_GE(freedom, 1);
  // Wilson and Hilferty's approximation of the quantile.
  const double variance = 2 / (9 * freedom);
  EXPECT_LT(statistic, freedom * std::pow(1 - variance + 4.8 * std::sqrt(variance), 3));
}

/// The same for a law with this mean, where `ratio(k)` is the probability of k + 1 over that of k.
template <class Ratio>
void expect_law(const std::vector<double>& sample, double mean, double most, Ratio ratio) {
  const double reach = std::ceil(7 * std::sqrt(std::min(mean, most - mean)) + 10);
  const double first = std::max(0.0, std::floor(mean) - reach);
  const double last = std::min(most, std::floor(mean) + reach);
  std::vector<double> weights{1};
  for (int i = 0; first + i < last; ++i) weights.push_back(weights.back() * ratio(first + i));
  expect_counts(sample, first, weights);
}

/// A Kolmogorov-Smirnov test against a cumulative distribution function.
template <class Cdf>
void expect_cdf(std::vector<double> sample, Cdf cdf) {
  std::sort(sample.begin(), sample.end());
  double distance = 0;
  for (std::size_t i = 0; i < sample.size(); i += 10) {
    distance = std::max(distance, std::abs(cdf(sample[i]) - static_cast<double>(i) / sample_size));
  }
  EXPECT_LT(distance * std::sqrt(sample_size), 2.7);
}

/// For parameters so large that the law is normal to within 1e-5.
void expect_normal(const std::vector<double>& sample, double mean, double variance) {
  expect_cdf(sample, [&](double x) { return std::erfc((mean - x) / std::sqrt(2 * variance)) / 2; });
}

/// The regularised lower incomplete gamma function, by its power series.
double gamma_cdf(double shape, double x) {
  double sum = 0;
  double term = 1;
  for (int n = 1; term > 1e-12 * sum; ++n) {
    sum += term;
    term *= x / (shape + n);
  }
  return sum * std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
}

TEST(Distributions, PoissonFollowsItsLaw) {
  Random random{1};
  for (const double mean : {0.01, 0.7, 4.0, 9.999, 10.0, 10.5, 19.0, 87.3, 5e3, 1e7}) {
    SCOPED_TRACE(mean);
    expect_law(sample_of([&] { return random.poisson(mean); }), mean, endless,
               [&](double k) { return mean / (k + 1); });
  }
  for (const double mean : {1e11, 1e15}) {
    SCOPED_TRACE(mean);
    expect_normal(sample_of([&] { return random.poisson(mean); }), mean, mean);
  }
  EXPECT_EQ(random.poisson(0), 0);
  EXPECT_EQ(random.poisson(1e-300), 0);
}

TEST(Distributions, BinomialFollowsItsLaw) {
  Random random{2};
  const std::vector<std::pair<double, double>> cases{
      {1, 0.3},    {5, 0.9},      {19, 0.5},     {20, 0.5},    {21, 0.501},
      {39, 0.25},  {40, 0.25},    {100, 0.901},  {100, 0.899}, {1000, 0.37},
      {1e7, 0.75}, {1e15, 9e-15}, {1e15, 2e-14}, {1e15, 3e-17}};
  for (const auto& parameters : cases) {
    const double n = parameters.first;
    const double p = parameters.second;
    SCOPED_TRACE(testing::Message() << n << " trials of " << p);
    expect_law(sample_of([&] { return random.binomial(static_cast<std::int64_t>(n), p); }), n * p,
               n, [&](double k) { return (n - k) / (k + 1) * p / (1 - p); });
  }
  for (const double p : {1e-4, 0.5, 0.8}) {
    SCOPED_TRACE(p);
    expect_normal(sample_of([&] { return random.binomial(1'000'000'000'000'000, p); }), 1e15 * p,
                  1e15 * p * (1 - p));
  }
  EXPECT_EQ(random.binomial(0, 0.5), 0);
  EXPECT_EQ(random.binomial(70, 0), 0);
  EXPECT_EQ(random.binomial(70U, 1), 70U);
}

TEST(Distributions, GammaFollowsItsLaw) {
  Random random{3};
  for (const double shape : {0.02, 0.5, 0.999, 1.0, 1.001, 2.5, 40.0, 3e3}) {
    SCOPED_TRACE(shape);
    expect_cdf(sample_of([&] { return random.gamma(shape, 3); }),
               [&](double x) { return gamma_cdf(shape, x / 3); });
  }
  for (const double shape : {1e11, 1e20}) {
    SCOPED_TRACE(shape);
    expect_normal(sample_of([&] { return random.gamma(shape); }), shape, shape);
  }
  EXPECT_EQ(random.gamma(1e-320), 0);
  EXPECT_DOUBLE_EQ(random.gamma(1e308), 1e308);
}

TEST(Distributions, WeightedChoiceFollowsTheWeights) {
  Random random{4};
  for (const double unit : {1.0, 1e300, std::numeric_limits<double>::denorm_min()}) {
    SCOPED_TRACE(unit);
    const std::vector<double> weights{0, unit, 5 * unit, 0, 2 * unit, 0};
    const std::vector<double> sample = sample_of([&] { return random.weighted(weights); });
    expect_counts(sample, 0, {0, 1, 5, 0, 2, 0});
    for (const double never : {0, 3, 5}) EXPECT_EQ(std::ranges::count(sample, never), 0);
  }
}

TEST(Distributions, WeightsAreAnyRangeOfNumbers) {
  struct ReadOnce {
    std::istringstream text{"0 0 4 0"};
    std::istream_iterator<int> begin() { return {text}; }
    std::istream_iterator<int> end() { return {}; }
  };
  Random random{5};
  const float array[] = {0, 0, 0.5F};
  int none = 0;
  static_assert(Random{}.weighted({0, 3}) == 1);
  EXPECT_EQ(random.weighted(array), 2U);
  EXPECT_EQ(random.weighted({none, none + 2}), 1U);
  EXPECT_EQ(random.weighted({0, 0.5, 0}), 1U);
  EXPECT_EQ(random.weighted(std::list<std::uint8_t>{0, 200}), 1U);
  EXPECT_EQ(random.weighted(std::vector<bool>{false, true}), 1U);
  EXPECT_EQ(random.weighted(ReadOnce{}), 2U);
}

TEST(Distributions, RefuseBadArgumentsAndDrawNothing) {
  Random random{6};
  for (const double bad : {-1e-9, no_number, endless, -endless}) {
    EXPECT_REFUSED(random.poisson(bad), "Random::poisson", "mean");
    EXPECT_REFUSED(random.binomial(5, bad), "Random::binomial", "probability");
    EXPECT_REFUSED(random.gamma(bad), "Random::gamma", "shape");
    EXPECT_REFUSED(random.gamma(1, bad), "Random::gamma", "scale");
    EXPECT_REFUSED(random.weighted({1.0, bad}), "Random::weighted", "weight");
  }
  EXPECT_REFUSED(random.poisson(1.1e15), "1e15");
  EXPECT_REFUSED(random.binomial(5, 1.001), "from 0 to 1.");
  EXPECT_REFUSED(random.binomial(-1, 0.5), "trials");
  EXPECT_REFUSED(random.binomial(~std::uint64_t{0}, 0.5), "trials");
  EXPECT_REFUSED(random.gamma(0), "positive");
  EXPECT_REFUSED(random.gamma(1, 0), "positive");
  EXPECT_REFUSED(random.weighted({}), "above zero");
  EXPECT_REFUSED(random.weighted({0, 0}), "above zero");
  EXPECT_REFUSED(random.weighted({1e308, 1e308}), "sum");
  EXPECT_EQ(random, Random{6});
}

TEST(Distributions, GiveTheSameBitsEverywhere) {
  Random random{42};
  const std::array<std::int64_t, 4> counts{random.poisson(3), random.poisson(1e6),
                                           random.binomial(10, 0.3), random.binomial(5000, 0.6)};
  EXPECT_EQ(counts, (std::array<std::int64_t, 4>{4, 998872, 2, 3092}));
  EXPECT_EQ(random.gamma(2.5), 1.395992511611186);

  std::uint64_t sum = 0;
  for (int i = 1; i <= 2000; ++i) {
    const double size = i / 50.0;
    const std::array<double, 5> draws{static_cast<double>(random.poisson(size)),
                                      static_cast<double>(random.binomial(i, 0.03)),
                                      static_cast<double>(random.weighted({1.0, size, 7.0})),
                                      random.gamma(size, 2), random.gamma(1 / size)};
    for (const double draw : draws) sum = sum * 31 + std::bit_cast<std::uint64_t>(draw);
  }
  EXPECT_EQ(sum, 2182800827684371877U);
}

}  // namespace
