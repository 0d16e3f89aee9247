#include <gtest/gtest.h>

#include <inlay/mpi.hpp>

#include <cfloat>

#include "support/expect_error.hpp"

namespace {

using inlay::mpi::ExactSum;

ExactSum sum_of(std::initializer_list<double> terms) {
  ExactSum sum;
  for (const double term : terms) sum.add(term);
  return sum;
}

TEST(ExactSum, OfTwoTermsIsWhatTheProcessorGives) {
  inlay::Random random{1};
  for (int i = 0; i < 3000; ++i) {
    const int exponent = random.between(-1100, 1023);
    const double left = std::ldexp(random.between(-2.0, 2.0), exponent);
    const double right = std::ldexp(random.between(-1.0, 1.0), exponent - random.below(60));
    ASSERT_EQ(sum_of({left, right}).value(), left + right) << left << ' ' << right;
  }
}

TEST(ExactSum, RoundsOnlyOnce) {
  EXPECT_EQ(sum_of({1, 0x1p-53}).value(), 1);
  EXPECT_EQ(sum_of({1, 0x1p-53, DBL_TRUE_MIN}).value(), 1 + DBL_EPSILON);
  EXPECT_EQ(sum_of({-1 - DBL_EPSILON, -0x1p-53}).value(), -1 - 2 * DBL_EPSILON);
  EXPECT_EQ(sum_of({DBL_MAX, DBL_MAX, DBL_TRUE_MIN, -DBL_MAX, -DBL_MAX}).value(), DBL_TRUE_MIN);
  EXPECT_EQ(sum_of({-DBL_MAX, -DBL_MAX}).value(), -HUGE_VAL);
  EXPECT_EQ(sum_of({HUGE_VAL, -DBL_MAX}).value(), HUGE_VAL);
  EXPECT_TRUE(std::isnan(sum_of({HUGE_VAL, -HUGE_VAL}).value()));
}

TEST(ExactSum, GivesAnIntegerOnlyIfItIsOne) {
  ExactSum sum;
  sum.add(UINT64_MAX);
  EXPECT_REFUSED(sum.integer(), "64 bits");
  sum.add(INT64_MIN);
  EXPECT_EQ(sum.integer(), INT64_MAX);
  sum.add(sum_of({-0x1p64, 1}));
  EXPECT_EQ(sum.integer(), INT64_MIN);
  EXPECT_REFUSED(sum_of({0.5}).integer(), "whole number");
  EXPECT_REFUSED(sum_of({HUGE_VAL}).integer(), "whole number");
}

}  // namespace
