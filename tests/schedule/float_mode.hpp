#pragma once

#include <gtest/gtest.h>

#include <inlay/schedule.hpp>

#include <array>
#include <cfenv>

#include "support/latch.hpp"

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

/// Runs two systems on two threads whose workers started before the caller changed its mode.
inline void expect_callers_float_mode([[maybe_unused]] inlay::Executor& executor) {
#if defined(FE_UPWARD) && !defined(__wasm__)
  const auto compute = [] {
    const volatile float tiny = 1e-38F;
    const volatile float one = 1;
    const volatile float underflow = tiny / 4;
    const volatile float rounded = one + 1e-10F;
    return std::array<float, 2>{underflow, rounded};
  };
  std::array<std::array<float, 2>, 2> results{};
  const auto run_on_two_threads = [&] {
    support::Latch both_started(2);
    inlay::Schedule schedule({.executor = &executor, .min_saving = 0});
    for (std::size_t i = 0; i < 2; ++i) {
      schedule.add(std::to_string(i), [&, i] {
        both_started.arrive_and_wait();
        results[i] = compute();
      });
    }
    inlay::World world;
    schedule.run(world, 1);
  };
  run_on_two_threads();
  const std::array<float, 2> usual = results[0];

  const inlay::detail::FloatMode before;
  std::fesetround(FE_UPWARD);
#if defined(__SSE2__)
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
#endif
  const std::array<float, 2> own = compute();
  run_on_two_threads();
  before.apply();
  EXPECT_EQ(compute(), usual);
  EXPECT_NE(own, usual);
  EXPECT_EQ(results[0], own);
  EXPECT_EQ(results[1], own);
#else
  GTEST_SKIP() << "this platform has one floating-point mode";
#endif
}
