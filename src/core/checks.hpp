// WorldOptions::checks: finds writes through a kept reference, which a snapshot would miss.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace inlay::detail {

struct State;

/// Hashes of a column's values as they were at `version`.
struct Fingerprints {
  std::uint64_t version = 0;
  std::uint32_t resource = 0;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, 64>> blocks;
};

/// Throws, in the name of `call`, if a value's own bytes have changed since the last call while its
/// block's version has not. What a value keeps on the heap is not seen.
void check_for_missed_touches(State& state, const char* call);

}  // namespace inlay::detail
