#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>
#include <thread>
#include <utility>

#include "common/flags.hpp"
#include "common/png.hpp"
#include "common/window.hpp"
#include "swarm/draw.hpp"
#include "swarm/game.hpp"

namespace {

using Seconds = std::chrono::duration<double>;

auto now() { return std::chrono::steady_clock::now(); }

struct Game {
  inlay::World world;
  inlay::Schedule rules;
  swarm::Overlay overlay{};
  demo::Canvas canvas = swarm::make_canvas();
  inlay::Schedule drawing = swarm::make_drawing(overlay, canvas);

  [[nodiscard]] std::uint64_t ticks_done() const { return world.resource<inlay::Time>().tick; }
  void tick(swarm::Input input) { swarm::tick(rules, world, input); }
  void draw() { drawing.run(std::as_const(world)); }
};

swarm::Input read_keys(const demo::Window& window) {
  const auto held = [&](const char* key, const char* arrow) {
    return window.held(key) || window.held(arrow) ? 1 : 0;
  };
  return {static_cast<std::int8_t>(held("D", "Right") - held("A", "Left")),
          static_cast<std::int8_t>(held("S", "Down") - held("W", "Up"))};
}

/// Plays in real time until the user quits, or for `ticks` if that is not zero.
void play(Game& game, demo::Window& window, std::uint64_t ticks) {
  inlay::FixedStep step(1.F / swarm::ticks_per_second, 4);
  const auto finished = [&] { return ticks != 0 && game.ticks_done() >= ticks; };
  swarm::Overlay& overlay = game.overlay;

  for (auto last = now(); !finished() && window.poll() && !window.pressed("Escape");) {
    if (window.pressed("P")) overlay.paused = !overlay.paused;
    const auto previous = std::exchange(last, now());
    for (int due = step.advance(Seconds(last - previous).count()); due > 0; --due) {
      if (overlay.paused || finished()) break;
      const auto start = now();
      game.tick(read_keys(window));
      const double took = Seconds(now() - start).count() * 1000;
      overlay.tick_milliseconds = 0.95 * overlay.tick_milliseconds.value_or(took) + 0.05 * took;
    }
    game.draw();
    window.show(game.canvas);
    std::this_thread::sleep_until(last + Seconds((1 - step.fraction()) * step.dt()));
  }
}

void play_headless(Game& game, std::uint64_t ticks) {
  const auto start = now();
  auto last_report = start;
  while (game.ticks_done() < ticks) {
    game.tick(swarm::autopilot(game.world));
    if (now() - last_report > std::chrono::seconds(5)) {
      last_report = now();
      std::cerr << "swarm: tick " << game.ticks_done() << " of " << ticks << '\n';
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
            << "ticks        " << world.resource<inlay::Time>().tick << '\n'
            << "score        gems " << score.gems << ", best " << score.best << ", deaths "
            << score.deaths << ", bridges found "
            << world.query<inlay::With<swarm::Bridge>, const swarm::Sprite>().count() << '\n';
  if (const auto* place = world.try_get<swarm::Position>(world.resource<swarm::Swarm>().prey)) {
    std::cout << "player       at " << std::lround(place->x) << ", " << std::lround(place->y)
              << '\n';
  }
}

void run(const demo::RunOptions& options, std::uint32_t baddies) {
  if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
  Game game{swarm::new_game({baddies, options.seed}), swarm::make_rules(options.threads)};
  const demo::Canvas& canvas = game.canvas;

  demo::OpenedWindow opened;
  if (!options.headless) opened = demo::open_window("Inlay swarm", canvas.width(), canvas.height());
  if (opened.window) {
    play(game, *opened.window, options.ticks);
  } else {
    if (!options.headless) {
      std::cerr << "swarm: " << opened.why_not << "; running " << options.headless_ticks()
                << " ticks headless\n";
    }
    play_headless(game, options.headless_ticks());
    if (!options.screenshot.empty()) game.draw();
  }

  report(game.world);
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
