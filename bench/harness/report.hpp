#pragma once

#include <ostream>
#include <vector>

#include "harness/runner.hpp"
#include "harness/table.hpp"

namespace bench {

/// Prints each scenario's figures and ratios, marking where its subject loses.
void print_results(std::ostream& out, Format format, const std::vector<Result>& results);

/// Prints the targets of the scenarios that ran, each with its measured ratio and a verdict.
void print_targets(std::ostream& out, Format format, const std::vector<Result>& results);

/// Draws, as SVG, the ratios to EnTT and flecs at the first size, for each scenario that has any.
void print_chart(std::ostream& out, const std::vector<Result>& results);

}  // namespace bench
