#include <iomanip>
#include <iostream>

#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace {

struct Command {
  std::string_view name;
  const char* arguments;
  const char* summary;
  int (*run)(int argc, char** argv);
};

constexpr Command commands[] = {
    {"info", "FILE", "Say what a save or a recording holds", cli::info},
    {"dump", "FILE", "Print every resource and entity", cli::dump},
    {"sql", "FILE \"SELECT ...\"", "Query it, as a table, CSV or JSON", cli::sql},
    {"convert", "IN OUT", "Write it as .inlay, .json or .sqlite", cli::convert},
    {"diff", "A B", "List where two differ, by entity and field", cli::diff},
    {"check", "FILE...", "Check saves, and blueprints against a save's types", cli::check},
#ifdef WITH_INSPECTOR
    {"view", "FILE", "Show it in the browser", cli::view},
#endif
};

void print_usage(std::ostream& out) {
  out << "Opens saves and recordings without the game's code.\nUsage: inlay COMMAND ...\n\n";
  for (const Command& command : commands) {
    out << "  " << std::left << std::setw(24) << std::string(command.name) + ' ' + command.arguments
        << command.summary << '\n';
  }
  out << "\nRun 'inlay COMMAND --help' for its options.\n"
         "Exit status: 0 done, 1 a difference or a mistake was found, 2 a bad command line,\n"
         "3 a file cannot be read or written, 4 the query failed.\n";
}

int run(int argc, char** argv) {
  const std::string_view name = argc > 1 ? argv[1] : "";
  for (const Command& command : commands) {
    if (command.name == name) return command.run(argc - 1, argv + 1);
  }
  const bool wants_help = name == "--help" || name == "-h" || name == "help";
  if (!wants_help && argc > 1) std::cerr << "inlay: unknown command '" << name << "'\n";
  print_usage(wants_help ? std::cout : std::cerr);
  return wants_help ? cli::success : cli::bad_usage;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  try {
    const int status = run(argc, argv);
    if (!std::cout.flush()) throw cli::Failure(cli::bad_file, "cannot write the output.");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "inlay: " << cli::message_of(error) << '\n';
    const auto* const failure = dynamic_cast<const cli::Failure*>(&error);
    return failure != nullptr ? failure->status : cli::bad_file;
  }
}
