// The tool's commands. Each takes the arguments after its name, and returns the exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace cli {

enum Status : int {
  success = 0,
  /// The saves differ, or a check found a mistake.
  found_something = 1,
  bad_usage = 2,
  bad_file = 3,
  bad_query = 4,
};

/// Ends the program with a message.
struct Failure : std::runtime_error {
  Failure(Status exit_status, const std::string& message)
      : std::runtime_error(message), status(exit_status) {}
  Status status;
};

int info(int argc, char** argv);
int dump(int argc, char** argv);
int diff(int argc, char** argv);
int sql(int argc, char** argv);
int convert(int argc, char** argv);
int check(int argc, char** argv);
int view(int argc, char** argv);

}  // namespace cli
