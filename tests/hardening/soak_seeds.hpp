#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <string>

/// Calls `round(seed)` for SOAK_ROUNDS seeds from SOAK_SEED on, until one fails.
template <class Round>
void for_soak_seeds(Round round) {
  const auto number_in = [](const char* variable, std::uint64_t otherwise) -> std::uint64_t {
    const char* const text = std::getenv(variable);
    return text != nullptr ? std::stoull(text) : otherwise;
  };
  std::uint64_t seed = number_in("SOAK_SEED", 1);
  for (std::uint64_t left = number_in("SOAK_ROUNDS", 3); left > 0 && !testing::Test::HasFailure();
       --left) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    round(seed++);
  }
}
