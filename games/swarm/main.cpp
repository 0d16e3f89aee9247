#include <algorithm>
#include <chrono>
#include <exception>
#include <iomanip>
#include <iostream>
#include <thread>

#include "common/flags.hpp"
#include "common/png.hpp"
#include "common/window.hpp"
#include "swarm/draw.hpp"
#include "swarm/game.hpp"

namespace {

using Seconds = std::chrono::duration<double>;

auto now() { return std::chrono::steady_clock::now(); }

std::uint64_t ticks_done(const inlay::World& world) { return world.resource<swarm::Clock>().tick; }

swarm::Input read_keys(const demo::Window& window) {
  const auto held = [&](const char* key, const char* arrow) {
    return window.held(key) || window.held(arrow) ? 1 : 0;
  };
  return {static_cast<std::int8_t>(held("D", "Right") - held("A", "Left")),
          static_cast<std::int8_t>(held("S", "Down") - held("W", "Up"))};
}

/// Plays in real time until the user quits, or for `ticks` if that is not zero.
void play(inlay::World& world, demo::Window& window, demo::Canvas& canvas, std::uint64_t ticks) {
  constexpr std::chrono::nanoseconds step{1'000'000'000 / swarm::ticks_per_second};
  constexpr int max_ticks_per_frame = 4;  // A machine that cannot keep up plays in slow motion.
  const auto finished = [&] { return ticks != 0 && ticks_done(world) >= ticks; };

  swarm::Overlay overlay;
  auto due = now();
  while (!finished() && window.poll() && !window.pressed("Escape")) {
    if (window.pressed("P")) overlay.paused = !overlay.paused;
    const auto frame_start = now();
    due = std::max(due, frame_start - (max_ticks_per_frame - 1) * step);
    for (; due <= frame_start; due += step) {
      if (overlay.paused || finished()) continue;
      const swarm::Input input = read_keys(window);
      const auto start = now();
      swarm::tick(world, input);
      const double took = Seconds(now() - start).count() * 1000;
      overlay.tick_milliseconds = 0.95 * overlay.tick_milliseconds.value_or(took) + 0.05 * took;
    }
    swarm::draw(world, overlay, canvas);
    window.show(canvas);
    std::this_thread::sleep_until(due);
  }
}

void play_headless(inlay::World& world, std::uint64_t ticks) {
  const auto start = now();
  auto last_report = start;
  while (ticks_done(world) < ticks) {
    swarm::tick(world, swarm::autopilot(world));
    if (now() - last_report > std::chrono::seconds(5)) {
      last_report = now();
      std::cerr << "swarm: tick " << ticks_done(world) << " of " << ticks << '\n';
    }
  }
  const double seconds = Seconds(now() - start).count() / static_cast<double>(ticks);
  std::cout << std::fixed << "speed        " << std::setprecision(0) << 1 / seconds
            << " ticks a second (" << std::setprecision(3) << seconds * 1000 << " ms a tick)\n";
}

void report(const inlay::World& world) {
  const auto& score = world.resource<swarm::Score>();
  std::cout << "vector path  " << inlay::vector_path() << '\n'
            << "entities     " << world.size() << " (" << world.query<const swarm::Baddie>().count()
            << " baddies)\n"
            << "ticks        " << ticks_done(world) << '\n'
            << "score        gems " << score.gems << ", best " << score.best << ", deaths "
            << score.deaths << ", bridges found "
            << world.query<inlay::With<swarm::Bridge>, const swarm::Sprite>().count() << '\n';
}

void run(const demo::RunOptions& options, std::uint32_t baddies) {
  if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
  inlay::World world = swarm::new_game({baddies, options.seed});
  demo::Canvas canvas = swarm::make_canvas();

  demo::OpenedWindow opened;
  if (!options.headless) opened = demo::open_window("Inlay swarm", canvas.width(), canvas.height());
  if (opened.window) {
    play(world, *opened.window, canvas, options.ticks);
  } else {
    if (!options.headless) {
      std::cerr << "swarm: " << opened.why_not << "; running " << options.headless_ticks()
                << " ticks headless\n";
    }
    play_headless(world, options.headless_ticks());
    if (!options.screenshot.empty()) swarm::draw(world, {}, canvas);
  }

  report(world);
  if (!options.screenshot.empty()) demo::save_png(canvas, options.screenshot);
}

}  // namespace

int main(int argc, char** argv) {
  demo::RunOptions options;
  std::uint32_t baddies = swarm::Settings{}.baddies;
  demo::Flags flags("swarm", "Collect gems while a swarm hunts you.");
  demo::add_run_options(flags, options);
  flags.add_integer("--entities", baddies, 1, swarm::max_baddies,
                    "How many baddies are in the swarm");
  flags.set_footer("Keys: WASD or the arrows move, P pauses, Escape quits.");
  if (const auto status = flags.parse(argc, argv)) return *status;

  try {
    run(options, baddies);
  } catch (const std::exception& error) {
    std::cerr << "swarm: " << error.what() << '\n';
    return 1;
  }
}
