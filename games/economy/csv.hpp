// The time series as text.
#pragma once

#include <cstdint>
#include <inlay/core/result.hpp>
#include <iosfwd>
#include <string>
#include <vector>

#include "economy/week.hpp"

namespace economy {

void write_header(std::ostream& out);
void write_row(std::ostream& out, const Week& week);

/// The rows of a file up to `last_tick`. It may lack columns at the end, as an older series does.
/// An error names the file and the line.
[[nodiscard]] inlay::Result<std::vector<Week>> read_weeks(const std::string& path,
                                                          std::uint64_t last_tick);

}  // namespace economy
