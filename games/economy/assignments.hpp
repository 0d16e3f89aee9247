// Parameters as a user writes them: `name = value`, on the command line or in a file.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "economy/parameters.hpp"

namespace economy {

struct Assignment {
  std::string place;  ///< For messages: a file and a line, or a flag.
  std::string text;
};

/// Those of one file or flag, which may set each parameter once.
using Assignments = std::vector<Assignment>;

/// The lines of a file, without comments and blank lines. Throws if it is empty or unreadable.
[[nodiscard]] Assignments read_assignments(const std::string& path);

enum class Start { afresh, from_save };

/// Throws, naming the place and the cause, if an assignment is wrong, or would change what only a
/// new economy reads when the run starts from a save.
void assign(Parameters& parameters, const Assignments& assignments, Start start);

/// Writes every parameter, with its meaning and its range, as a file that can be read again.
void write_assignments(std::ostream& out, const Parameters& parameters);

}  // namespace economy
