#pragma once

#include <chrono>
#include <iosfwd>
#include <optional>

#include "common/session.hpp"
#include "flock/flock.hpp"

namespace flock {

struct Options : demo::SessionOptions {
  Settings settings;
  /// These are zero, or false, unless given. They need MPI.
  std::uint64_t save_every = 0;
  std::uint64_t until = 0;
  bool check = false;
};

/// Returns a status if the program should end. Only `ranks` together can hold the most birds.
[[nodiscard]] std::optional<int> parse_options(int argc, char** argv, int ranks, Options& options,
                                               std::ostream& out, std::ostream& err);

struct Report {
  std::uint64_t birds = 0;
  std::uint64_t tick = 0;
  /// The sum of all the birds' headings.
  Heading headings;
  std::uint64_t ticks_done = 0;
  std::chrono::duration<double, std::milli> busy{};
};

/// The lines before the hash.
void print(const Report& report);

}  // namespace flock
