#pragma once

#include <cstddef>
#include <ostream>
#include <string>
#include <vector>

namespace bench {

enum class Format { text, markdown };

using Cells = std::vector<std::string>;

/// Prints a table whose first line is its header. The first `labels` columns are aligned left, and
/// the others right.
void print_table(std::ostream& out, Format format, const std::vector<Cells>& lines,
                 std::size_t labels);

/// A number with about three significant digits.
std::string number_text(double number);

/// A count in the form that `--entities` takes: 2500, 10k, 1M.
std::string size_text(std::size_t entities);

}  // namespace bench
