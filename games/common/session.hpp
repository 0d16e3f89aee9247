// What every demo does around its ticks: loading, saving, recording, replaying, the sync test and
// the inspector.
#pragma once

#include <inlay/history.hpp>

#include <optional>
#include <string>

#include "app/flags.hpp"
#include "app/pacer.hpp"
#include "common/inspection.hpp"

namespace demo {

/// The options that every demo takes.
struct RunOptions {
  bool headless = false;
  std::uint64_t ticks = 0;  ///< Zero if not given.
  std::uint64_t seed = 1;
  std::size_t threads = 0;  ///< Zero for one for each core.
  std::string screenshot;   ///< Empty if not given.

  /// Where a headless run stops if `ticks` is not given.
  std::uint64_t default_headless_ticks = 600;

  [[nodiscard]] std::uint64_t headless_ticks() const {
    return ticks != 0 ? ticks : default_headless_ticks;
  }
};

/// Adds --headless, --ticks, --seed, --threads and --screenshot.
void add_run_options(app::Flags& flags, RunOptions& options);

/// Each file's name is empty if it was not given.
struct SessionOptions : RunOptions {
  std::string load;
  std::string save;
  std::string record;
  std::string replay;
  bool sync_test = false;
  InspectOptions inspect;
};

/// Adds those of add_run_options, and --load, --save, --record, --replay, --sync-test and
/// --inspect.
void add_session_options(app::Flags& flags, SessionOptions& options);

using HashOf = std::uint64_t (*)(const inlay::World&, const inlay::Schema&);

/// The last line of every demo.
void print_hash(const inlay::World& world, const inlay::Schema& schema, HashOf hash = inlay::hash);

/// A game, as a session needs it. All of it must outlive the session.
struct Rules {
  /// It is noted in a recording, and checked in a replay.
  std::string name;
  const inlay::Schema& schema;
  inlay::Schedule& schedule;
  float tick_seconds;
  /// How long a tick takes in real time.
  float real_seconds = tick_seconds;
};

/// One tick of the rules.
[[nodiscard]] inlay::Step step_of(const Rules& rules, bool sync_test);

/// Its calls throw if a file cannot be read or written, a replay diverges, or the sync test fails.
class Session {
 public:
  /// Replaces the world's contents if the options name a file to start from.
  Session(inlay::World& world, const Rules& rules, SessionOptions options);

  /// Whether the run has ticks left. With no window but an inspector, it waits until the next is
  /// due, and goes on until it is interrupted.
  [[nodiscard]] bool goes_on(bool has_window);

  /// Lets the inspector work. False while that has paused the game.
  [[nodiscard]] bool wants_tick() { return inspection_.update(); }

  /// Runs one tick. A replay has inputs of its own, and stays at its end. False if the tick
  /// failed, and the inspector has paused the game.
  bool tick(const inlay::Inputs& inputs = {});

  /// How many ticks this run has played.
  [[nodiscard]] std::uint64_t ticks_done() const { return ticks_done_; }

  /// Null unless this is a replay.
  [[nodiscard]] inlay::Playback* playback() { return playback_ ? &*playback_ : nullptr; }

  /// Ends the recording, writes the save, and prints the world's hash.
  void finish(HashOf hash = inlay::hash);

 private:
  inlay::World& world_;
  const inlay::Schema& schema_;
  float real_seconds_;
  inlay::Step step_;
  SessionOptions options_;
  std::optional<inlay::Recorder> recorder_;
  std::optional<inlay::Playback> playback_;
  Inspection inspection_;
  std::optional<app::Pacer> pacer_;
  std::uint64_t ticks_done_ = 0;
};

}  // namespace demo
