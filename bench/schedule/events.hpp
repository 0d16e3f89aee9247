#pragma once

#include <cstdint>

#include "harness/trial.hpp"

namespace bench {

struct Hit {
  std::uint32_t target;
  std::uint32_t damage;
};

inline Hit hit_of(std::uint32_t id) { return {id, id & 15U}; }
inline void take_hit(std::uint64_t& total, const Hit& hit) { total += hit.target ^ hit.damage; }

/// `tick` queues one event for each entity, and then has one listener take each into `total`.
template <class Tick>
void time_events(Trial& trial, const std::uint64_t& total, Tick tick) {
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    for (std::size_t pass = 0; pass < trial.passes(); ++pass) trial.time(tick);
    trial.end_sample(trial.passes() * trial.entities());
  }
  trial.check(total);
}

}  // namespace bench
