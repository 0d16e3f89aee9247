#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/catalog.hpp"
#include "harness/worker.hpp"

namespace bench {

/// What to run. An empty list of names means all.
struct Selection {
  std::vector<std::string> scenarios;
  std::vector<std::string> sides;
  std::vector<std::size_t> sizes;
  /// Processes for each side and size. Zero lets the size decide.
  std::size_t rounds = 0;
  bool quick = false;
};

/// One scenario at one size.
struct Row {
  std::size_t entities = 0;
  /// For each of the result's sides, the median of its trials, or nothing if it was left out.
  std::vector<std::optional<double>> figures;
  std::uint64_t checksum = 0;
  /// Empty if every trial had the same checksum.
  std::string mismatch;
};

struct Result {
  Scenario scenario;
  /// The subject comes first, and each AVX2 build follows its plain one.
  std::vector<Contender> sides;
  std::vector<Row> rows;
};

/// Runs the selected trials, one at a time, reporting progress on standard error.
std::vector<Result> run(const std::vector<Contender>& contenders, const Selection& selection);

}  // namespace bench
