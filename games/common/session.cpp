#include "common/session.hpp"

#include <algorithm>
#include <iostream>

#include "common/png.hpp"

namespace demo {

void add_run_options(app::Flags& flags, RunOptions& options) {
  flags.add_switch("--headless", options.headless, "Run by itself, flat out, with no window");
  flags.add_integer("--ticks", options.ticks, 1, 1'000'000'000,
                    "Stop after N ticks; without it, a headless run stops after " +
                        std::to_string(options.default_headless_ticks));
  flags.add_integer("--seed", options.seed, 0, std::numeric_limits<std::uint64_t>::max(),
                    "Random seed");
  flags.add_integer(
      "--threads", options.threads, 1, 256,
      "How many threads work, which changes no result; by default, one for each core");
  flags.add_text("--screenshot", options.screenshot, "FILE.png", "Save the last frame as a PNG");
}

void add_session_options(app::Flags& flags, SessionOptions& options) {
  add_run_options(flags, options);
  flags.add_text("--load", options.load, "FILE", "Go on from a save");
  flags.add_text("--save", options.save, "FILE",
                 "Save the world at the end; as text if FILE ends in .json");
  flags.add_text("--record", options.record, "FILE", "Write a recording");
  flags.add_text("--replay", options.replay, "FILE",
                 "Play a recording, and check that it comes out the same");
  flags.add_switch("--sync-test", options.sync_test,
                   "Run each tick twice, and stop if the two differ");
  add_inspect_options(flags, options.inspect);
  flags.exclude("--replay", "--load");
  flags.exclude("--replay", "--record");
}

inlay::Step step_of(const Rules& rules, bool sync_test) {
  inlay::Step step = [&schedule = rules.schedule, dt = rules.tick_seconds](inlay::World& world) {
    schedule.run(world, dt);
  };
  return sync_test ? inlay::sync_tested(rules.schema, std::move(step)) : step;
}

void print_hash(const inlay::World& world, const inlay::Schema& schema, HashOf hash) {
  const std::string text = inlay::hash_text(hash(world, schema));
  std::cout << "hash " << text << '\n' << std::flush;
}

Session::Session(inlay::World& world, const Rules& rules, SessionOptions options)
    : world_(world),
      schema_(rules.schema),
      real_seconds_(rules.real_seconds),
      step_(step_of(rules, options.sync_test)),
      options_(std::move(options)) {
  const std::string& game = rules.name;
  const inlay::Schema& schema = rules.schema;
  if (!options_.save.empty()) require_writable(options_.save);
  if (!options_.load.empty()) inlay::load(world, schema, options_.load).value();
  if (!options_.record.empty()) {
    recorder_ = *inlay::Recorder::start(world, schema, options_.record, {.note = game});
  }
  if (!options_.replay.empty()) {
    const inlay::Recording recording = *inlay::Recording::open(options_.replay);
    if (recording.note() != game)
      throw std::runtime_error(options_.replay + ": it is not a recording of " + game + '.');
    if (!recording.finished()) {
      std::cerr << game << ": " << options_.replay << " was cut short after tick "
                << recording.last_tick() << '\n';
    }
    playback_ = *inlay::Playback::start(world, schema, recording, step_);
  }
  options_.inspect.read_only = options_.inspect.read_only || playback_;
  inspection_ = Inspection(world, schema, &rules.schedule, options_.inspect);
}

bool Session::tick(const inlay::Inputs& inputs) {
  ++ticks_done_;
  if (playback_) return playback_->update().value(), true;
  if (recorder_) recorder_->record(inputs).value();
  return inspection_.run([&] {
    inputs.apply(world_);
    step_(world_);
  });
}

bool Session::goes_on(bool has_window) {
  if (options_.ticks != 0 && ticks_done_ >= options_.ticks) return false;
  if (has_window) return true;
  if (options_.inspect.port >= 0) {
    if (!pacer_) pacer_.emplace(real_seconds_);
    return pacer_->wait();
  }
  return playback_ ? !playback_->ended() : ticks_done_ < options_.headless_ticks();
}

void Session::finish(HashOf hash) {
  if (!options_.save.empty()) inlay::save(world_, schema_, options_.save).value();
  if (recorder_) recorder_->finish().value();
  print_hash(world_, schema_, hash);
}

}  // namespace demo
