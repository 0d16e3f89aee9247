#include <inlay/inspect.hpp>

#include <iostream>

#include "app/pacer.hpp"
#include "cli/commands.hpp"
#include "cli/files.hpp"

namespace cli {

int view(int argc, char** argv) {
  Input input;
  inlay::InspectorOptions options;
  app::Flags flags("inlay view",
                   "Shows a save or a recording in the inspector, until it is interrupted.");
  flags.add_text("FILE", input.path, "PATH", "A save (.inlay, .json or .sqlite) or a recording");
  flags.require("FILE");
  flags.add_integer("--port", options.port, 0, 65'535, "Where it listens; 0 takes any free port");
  add_limits(flags, input.limits);
  if (const auto status = flags.parse(argc, argv)) return *status;

  Opened opened = open(input);
  app::Pacer pacer(0.1);
  const inlay::Inspector inspector =
      *(opened.recording ? inlay::Inspector::start(*opened.recording, options)
                         : inlay::Inspector::start(std::move(opened.save), options));
  std::cerr << "Open that address in a browser. Press Ctrl+C to stop.\n";
  while (pacer.wait()) {
  }
  return success;
}

}  // namespace cli
