// The command line, and the world that it asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/session.hpp"
#include "economy/economy.hpp"

namespace economy {

/// Each file's name is empty if it was not given.
struct Options : demo::SessionOptions {
  std::uint32_t agents = Settings{}.agents;
  std::string parameter_file;
  std::vector<std::string> assignments;
  bool list_parameters = false;
  std::string csv = "economy.csv";
  std::string trace;
  std::string graph;

  // A save has its own seed and agents, which a default must not replace.
  bool seed_given = false;
  bool agents_given = false;
};

/// Returns the status to exit with, unless the program should go on.
[[nodiscard]] std::optional<int> parse_options(int argc, char** argv, Options& options);

/// A new economy or a saved one, with the seed and the parameters that were given. Throws, naming
/// the cause, if one of them is wrong or cannot apply.
[[nodiscard]] inlay::World first_world(const Options& options);

}  // namespace economy
