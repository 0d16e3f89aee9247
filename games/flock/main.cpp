#include <chrono>
#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>

#include "common/controls.hpp"
#include "common/png.hpp"
#include "flock/draw.hpp"
#include "flock/flock.hpp"

namespace {

using flock::tick_seconds;

struct Options : demo::SessionOptions {
  flock::Settings settings;
};

/// The length of the mean heading: 0 for disorder, and 1 if all fly the same way.
double polarisation(const inlay::World& world) {
  flock::Heading sum{0, 0};
  world.each([&](const flock::Heading& heading) { sum = {sum.x + heading.x, sum.y + heading.y}; });
  return std::hypot(sum.x, sum.y) / static_cast<double>(std::max<std::size_t>(world.size(), 1));
}

void run(const Options& options) {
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

  std::cout << std::fixed << std::setprecision(3) << "birds         " << world.size() << '\n'
            << "ticks         " << world.resource<inlay::Time>().tick << '\n'
            << "polarisation  " << polarisation(world) << '\n';
  if (session.ticks_done() != 0) {
    std::cout << "speed         " << busy.count() / static_cast<double>(session.ticks_done())
              << " ms a tick\n";
  }
  if (!options.screenshot.empty()) demo::save_png(draw(0), options.screenshot);
  session.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  app::Flags flags("flock", "Birds gather into flocks, each steering by its neighbours.");
  demo::add_session_options(flags, options);
  flags.add_integer("--agents", options.settings.birds, 1, flock::most_birds,
                    "How many birds there are; the sky grows with them");
  flags.exclude("--agents", "--load");
  flags.exclude("--agents", "--replay");
  flags.set_footer(std::string("Keys: P pauses, Escape quits.\n") + demo::replay_keys);
  if (const auto status = flags.parse(argc, argv)) return *status;
  options.settings.seed = options.seed;

  try {
    run(options);
  } catch (const std::exception& error) {
    std::cerr << "flock: " << error.what() << '\n';
    return 1;
  }
}
