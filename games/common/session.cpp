#include "common/session.hpp"

#include <algorithm>
#include <iostream>

#include "common/png.hpp"

namespace demo {

void add_session_options(Flags& flags, SessionOptions& options) {
  flags.add_text("--load", options.load, "FILE", "Go on from a save");
  flags.add_text("--save", options.save, "FILE", "Save the world at the end; as text if FILE ends in .json");
  flags.add_text("--record", options.record, "FILE", "Write a recording");
  flags.add_text("--replay", options.replay, "FILE", "Play a recording, and check that it comes out the same");
  flags.add_switch("--sync-test", options.sync_test, "Run each tick twice, and stop if the two differ");
  flags.exclude("--replay", "--load");
  flags.exclude("--replay", "--record");
}

void print_hash(const inlay::World& world, const inlay::Schema& schema) {
  std::cout << "hash " << inlay::hash_text(inlay::hash(world, schema)) << '\n' << std::flush;
}

Session::Session(const std::string& game, inlay::World& world, const inlay::Schema& schema,
                 inlay::Step step, SessionOptions options)
    : world_(world), schema_(schema),
      step_(options.sync_test ? inlay::sync_tested(schema, std::move(step)) : std::move(step)),
      options_(std::move(options)) {
  if (!options_.save.empty()) require_writable(options_.save);
  if (!options_.load.empty()) inlay::load(world, schema, options_.load).value();
  if (!options_.record.empty()) {
    recorder_ = *inlay::Recorder::start(world, schema, options_.record, {.note = game});
  }
  if (!options_.replay.empty()) {
    const inlay::Recording recording = *inlay::Recording::open(options_.replay);
    if (recording.note() != game) throw std::runtime_error(options_.replay + ": it is not a recording of " + game + '.');
    if (!recording.finished()) {
      std::cerr << game << ": " << options_.replay << " was cut short after tick " << recording.last_tick() << '\n';
    }
    playback_ = *inlay::Playback::start(world, schema, recording, step_);
  }
}

void Session::tick(const inlay::Inputs& inputs) {
  ++ticks_done_;
  if (playback_) return playback_->update().value();
  if (recorder_) recorder_->record(inputs).value();
  inputs.apply(world_);
  step_(world_);
}

std::uint64_t Session::headless_ticks(const RunOptions& options) const {
  if (!playback_) return options.headless_ticks();
  const std::uint64_t all = playback_->recording().last_tick() - playback_->recording().first_tick();
  return options.ticks != 0 ? std::min(options.ticks, all) : all;
}

void Session::finish() {
  if (!options_.save.empty()) inlay::save(world_, schema_, options_.save).value();
  if (recorder_) recorder_->finish().value();
  print_hash(world_, schema_);
}

}  // namespace demo
