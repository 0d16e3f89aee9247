#include <inlay/io/global_hash.hpp>

#include <chrono>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <iostream>

#include "common/controls.hpp"
#include "common/png.hpp"
#include "flock/draw.hpp"
#include "flock/options.hpp"
#include "flock/ranks.hpp"

namespace {

using flock::tick_seconds;

/// MPI is started only under a launcher, since by itself it would start a daemon.
bool is_under_launcher() {
  return std::getenv("PMIX_RANK") != nullptr || std::getenv("PMI_RANK") != nullptr;
}

void run(const flock::Options& options) {
  if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
  inlay::World world = flock::new_flock(options.settings);
  world.set_resource(inlay::Time{});
  inlay::Schedule rules = flock::make_rules(options.threads);
  demo::Session session(world, {"flock", flock::schema(), rules, tick_seconds}, options);
  demo::Canvas canvas = flock::make_canvas();
  const auto window = demo::window_for("flock", options, canvas);

  bool paused = false;
  std::chrono::duration<double, std::milli> busy{};
  const auto tick = [&] {
    if (!session.wants_tick() || paused) return;
    const auto start = std::chrono::steady_clock::now();
    session.tick();
    busy += std::chrono::steady_clock::now() - start;
  };
  const auto take_keys = [&] {
    if (window->pressed("P")) paused = !paused;
    if (session.playback()) demo::seek_by_keys(*window, *session.playback());
  };
  const auto draw = [&](float) -> const demo::Canvas& {
    return flock::draw(world, canvas), canvas;
  };
  demo::run_loop(window.get(), tick_seconds,
                 {[&] { return session.goes_on(window != nullptr); }, tick, take_keys, draw});

  flock::Heading sum{0, 0};
  world.each([&](const flock::Heading& heading) { sum = {sum.x + heading.x, sum.y + heading.y}; });
  flock::print({world.size(), world.resource<inlay::Time>().tick, sum, session.ticks_done(), busy});
  if (!options.screenshot.empty()) demo::save_png(draw(0), options.screenshot);
  session.finish(inlay::global_hash);
}

}  // namespace

int main(int argc, char** argv) {
  if (is_under_launcher()) return flock::run_on_ranks(argc, argv);
  flock::Options options;
  if (const auto status = parse_options(argc, argv, 1, options, std::cout, std::cerr))
    return *status;
  if (std::error_code ignored; options.save_every != 0 || options.until != 0 || options.check ||
                               std::filesystem::is_directory(options.save, ignored)) {
    return flock::run_on_ranks(argc, argv);
  }

  try {
    run(options);
  } catch (const std::exception& error) {
    std::cerr << "flock: " << error.what() << '\n';
    return 1;
  }
}
