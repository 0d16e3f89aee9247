#pragma once

#include <string>
#include <vector>

namespace bench {

/// Runs a program, without a shell, and returns its standard output. Throws `std::runtime_error`,
/// naming the command, if it cannot start or does not succeed.
std::string output_of(std::vector<std::string> command);

}  // namespace bench
