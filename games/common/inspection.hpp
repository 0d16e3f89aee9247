#pragma once

#include <inlay/inlay.hpp>

#include <functional>

#include "app/flags.hpp"

namespace demo {

struct InspectOptions {
  /// Negative if not given.
  int port = -1;
  bool read_only = false;
};

/// Adds --inspect and --read-only.
void add_inspect_options(app::Flags& flags, InspectOptions& options);

/// The inspector, if the options ask for one.
class Inspection {
 public:
  Inspection() = default;

  /// Prints its address. It offers the world's demo::Cast. Throws if the port is in use.
  Inspection(inlay::World& world, const inlay::Schema& schema, inlay::Schedule* schedule,
             InspectOptions options);

  /// Whether the next tick should run.
  bool update() { return !update_ || update_(); }

  /// Runs a tick. With an inspector, an error in it pauses the game, and it returns false.
  bool run(const std::function<void()>& tick) { return run_ ? run_(tick) : (tick(), true); }

 private:
  std::function<bool()> update_;
  std::function<bool(const std::function<void()>&)> run_;
};

}  // namespace demo
