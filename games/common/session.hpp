// What every demo does around its ticks: loading, saving, recording, replaying and the sync test.
#pragma once

#include <inlay/history.hpp>

#include <optional>
#include <string>

#include "common/flags.hpp"

namespace demo {

/// Each file's name is empty if it was not given.
struct SessionOptions {
  std::string load;
  std::string save;
  std::string record;
  std::string replay;
  bool sync_test = false;

  [[nodiscard]] bool starts_from_file() const { return !load.empty() || !replay.empty(); }
};

/// Adds --load, --save, --record, --replay and --sync-test.
void add_session_options(Flags& flags, SessionOptions& options);

/// The last line of every demo.
void print_hash(const inlay::World& world, const inlay::Schema& schema);

/// Its calls throw if a file cannot be read or written, a replay diverges, or the sync test fails.
class Session {
 public:
  /// Replaces the world's contents if the options name a file to start from. `game` is noted in a
  /// recording, and checked in a replay. The world and the schema must outlive the session.
  Session(const std::string& game, inlay::World& world, const inlay::Schema& schema, inlay::Step step,
          SessionOptions options);

  /// Runs one tick. A replay has inputs of its own, and stays at its end.
  void tick(const inlay::Inputs& inputs = {});

  /// How many ticks this run has played.
  [[nodiscard]] std::uint64_t ticks_done() const { return ticks_done_; }

  /// How many ticks a headless run plays.
  [[nodiscard]] std::uint64_t headless_ticks(const RunOptions& options) const;

  /// Null unless this is a replay.
  [[nodiscard]] inlay::Playback* playback() { return playback_ ? &*playback_ : nullptr; }

  /// Ends the recording, writes the save, and prints the world's hash as the last line.
  void finish();

 private:
  inlay::World& world_;
  const inlay::Schema& schema_;
  inlay::Step step_;
  SessionOptions options_;
  std::optional<inlay::Recorder> recorder_;
  std::optional<inlay::Playback> playback_;
  std::uint64_t ticks_done_ = 0;
};

}  // namespace demo
