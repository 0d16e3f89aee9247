#include <gtest/gtest.h>

#include <inlay/schedule/random.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <vector>

#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::Random;

TEST(Random, GivesTheSameBitsEverywhere) {
  // SplitMix64's first output from zero.
  static_assert(Random{0}.bits() == 0xe220a8397b1dcdaf);
  Random random = Random{42}.stream(Entity::from_bits(7), 3, 1);
  std::uint64_t sum = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::array<double, 5> draws{random.normal(), random.exponential(),
                                      random.between(-1.F, 3.F),
                                      static_cast<double>(random.between(-5, 90)),
                                      static_cast<double>(random.below(10'000'000'000))};
    for (const double draw : draws) sum = sum * 31 + std::bit_cast<std::uint64_t>(draw);
  }
  EXPECT_EQ(sum, 7495262257141110871U);
}

TEST(Random, CoversRangesEvenlyToTheirEnds) {
  Random random{1};
  std::map<int, int> counts;
  for (int i = 0; i < 50'000; ++i) ++counts[random.between(-2, 2)];
  ASSERT_EQ(counts.size(), 5U);
  for (const auto& [value, count] : counts) EXPECT_NEAR(count, 10'000, 400) << value;

  // Plain scaling would give multiples of three half of the time.
  int multiples = 0;
  for (int i = 0; i < 9'000; ++i) multiples += random.below(0xc0000000U) % 3 == 0 ? 1 : 0;
  EXPECT_NEAR(multiples, 3'000, 200);

  using Limits = std::numeric_limits<std::int64_t>;
  EXPECT_NE(random.between(Limits::min(), Limits::max()), 0);
  EXPECT_EQ(random.between(Limits::min(), Limits::min()), Limits::min());
  EXPECT_FALSE(random.chance(0));
  EXPECT_TRUE(random.chance(1));
  EXPECT_REFUSED(random.below(0), "Random::below", "positive");
  EXPECT_REFUSED(random.between(2, 1), "Random::between");
}

TEST(Random, HasNormalAndExponentialDistributions) {
  Random random{2};
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < 20'000; ++i) {
    const double offset = random.normal(10, 2) - 10;
    sum += offset;
    squares += offset * offset;
    const double expected = -3 * std::log(1 - Random(random).unit());
    ASSERT_NEAR(random.exponential(3), expected, 1e-14 * expected);
  }
  EXPECT_NEAR(sum / 20'000, 0, 0.06);
  EXPECT_NEAR(squares / 20'000, 4, 0.15);
}

TEST(Random, ShufflesIntoEveryOrderAndPicksAnyElement) {
  Random random{3};
  std::set<std::vector<int>> orders;
  std::set<int> picks;
  for (int i = 0; i < 500; ++i) {
    std::vector<int> items{1, 2, 3, 4};
    picks.insert(random.pick(items));
    random.shuffle(items);
    orders.insert(items);
  }
  EXPECT_EQ(orders.size(), 24U);
  EXPECT_EQ(picks.size(), 4U);
  const std::vector<int> none;
  EXPECT_REFUSED(random.pick(none), "Random::pick");
}

TEST(Random, HasAStreamForEachSeedEntityTickAndPurpose) {
  std::set<std::uint64_t> draws;
  for (std::uint64_t i = 0; i < 4096; ++i) {
    Random stream = Random{i & 7}.stream(Entity::from_bits(i >> 3 & 7), i >> 6 & 7, i >> 9);
    draws.insert({stream.bits(), stream.bits()});
  }
  EXPECT_EQ(draws.size(), 8192U);
}

TEST(Random, KeysAStreamByAnyId) {
  constexpr Random random{5};
  constexpr std::uint64_t id = 0xfedcba9876543210;
  static_assert(random.stream(id, 3, 1) == random.stream(Entity::from_bits(id), 3, 1));
  static_assert(random.stream({}, 3) == random.stream(Entity{}, 3));
  std::set<std::uint64_t> draws;
  for (int bit = 0; bit < 64; ++bit) draws.insert(random.stream(std::uint64_t{1} << bit, 3).bits());
  EXPECT_EQ(draws.size(), 64U);

  struct Handle {
    operator Entity() const { return Entity::from_bits(7); }
    operator bool() const { return true; }
  };
  EXPECT_EQ(random.stream(Handle{}, 3), random.stream(7, 3));
}

TEST(Random, DrivesTheStandardLibrary) {
  static_assert(std::uniform_random_bit_generator<Random>);
  static_assert(std::is_aggregate_v<Random> && sizeof(Random) == sizeof(std::uint64_t));
  static_assert(Random{6}() == Random{6}.bits());
  Random random{6};
  std::vector<int> items(50);
  std::iota(items.begin(), items.end(), 0);
  std::shuffle(items.begin(), items.end(), random);
  EXPECT_FALSE(std::ranges::is_sorted(items));

  std::geometric_distribution<int> failures(0.25);
  int sum = 0;
  for (int i = 0; i < 10'000; ++i) sum += failures(random);
  EXPECT_NEAR(sum, 30'000, 1'500);
}

}  // namespace
