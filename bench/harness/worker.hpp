#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "harness/catalog.hpp"

// Every trial runs in a new process, so no side inherits another's heap. This file holds both ends
// of that exchange.

namespace bench {

/// An entry, and the program that holds it.
struct Contender {
  std::string program;
  std::string scenario;
  std::string side;
  std::size_t max_entities = any_size;
  bool avx2 = false;

  /// The name in tables and flags, such as "flecs" or "flecs-avx2".
  std::string name() const { return avx2 ? side + "-avx2" : side; }

  /// A side's name stands for both of its builds.
  bool answers_to(const std::string& wanted) const { return wanted == side || wanted == name(); }
};

struct Outcome {
  double figure = 0;
  std::uint64_t checksum = 0;
};

/// Asks `program` for its entries.
std::vector<Contender> contenders_in(const std::string& program, bool avx2);

/// Runs one trial in a new process. Throws `std::runtime_error` if that fails.
Outcome run_trial(const Contender& contender, const Scenario& scenario, std::size_t entities,
                  bool quick);

/// True if the command line comes from `contenders_in` or `run_trial`.
bool is_worker_call(int argc, char** argv);

/// Answers such a command line, and returns the exit status.
int serve_worker_call(int argc, char** argv);

}  // namespace bench
