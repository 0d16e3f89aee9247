#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iomanip>
#include <iostream>
#include <utility>

#include "common/controls.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "swarm/draw.hpp"
#include "swarm/game.hpp"

namespace {

using Seconds = std::chrono::duration<double>;

auto now() { return std::chrono::steady_clock::now(); }

struct Options : demo::SessionOptions {
  swarm::Settings settings;
};

struct Game {
  explicit Game(const Options& options)
      : world(swarm::new_game(options.settings)),
        rules(swarm::make_rules(options.threads)),
        session(world, {"swarm", swarm::schema(), rules, swarm::tick_seconds}, options) {}

  inlay::World world;
  inlay::Schedule rules;
  demo::Session session;
  swarm::Overlay overlay{};
  demo::Canvas canvas = swarm::make_canvas();
  inlay::Schedule drawing = swarm::make_drawing(overlay, canvas);

  void tick(swarm::Input input) { session.tick(inlay::Inputs().set_resource(input)); }

  const demo::Canvas& draw() {
    drawing.run(std::as_const(world));
    return canvas;
  }
};

/// Plays in real time until the user quits.
void play(Game& game, demo::Window& window) {
  inlay::Timeline past(game.world, {}, {.max_bytes = std::size_t{512} << 20});
  inlay::Playback* const replay = game.session.playback();
  swarm::Overlay& overlay = game.overlay;
  overlay.replaying = replay != nullptr;

  const auto tick = [&] {
    const bool is_wanted = game.session.wants_tick();
    if (overlay.rewinding) past.undo();
    if (!is_wanted || overlay.rewinding || overlay.paused) return;
    const auto start = now();
    game.tick(
        {window.axis({"A", "Left"}, {"D", "Right"}), window.axis({"W", "Up"}, {"S", "Down"})});
    const double took = Seconds(now() - start).count() * 1000;
    overlay.tick_milliseconds = 0.95 * overlay.tick_milliseconds.value_or(took) + 0.05 * took;
    if (!replay) past.checkpoint();
    if (game.session.ticks_done() % swarm::ticks_per_second == 0) demo::reload_cast(game.world);
  };
  const auto take_keys = [&] {
    if (window.pressed("P")) overlay.paused = !overlay.paused;
    if (replay) demo::seek_by_keys(window, *replay);
    overlay.rewinding = !replay && window.held("R");
  };
  demo::run_loop(&window, swarm::tick_seconds,
                 {[&] { return game.session.goes_on(true); }, tick, take_keys,
                  [&](float) -> auto& { return game.draw(); }});
}

void play_headless(Game& game) {
  Seconds busy{};
  for (auto last_report = now(); game.session.goes_on(false);) {
    if (!game.session.wants_tick()) continue;
    const auto start = now();
    game.tick(swarm::autopilot(game.world));
    busy += now() - start;
    if (start - last_report > std::chrono::seconds(5)) {
      last_report = start;
      std::cerr << "swarm: tick " << game.session.ticks_done() << '\n';
    }
  }
  if (game.session.ticks_done() == 0) return;
  const double seconds = busy.count() / static_cast<double>(game.session.ticks_done());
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

void run(const Options& options) {
  if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
  Game game(options);
  if (const auto window = demo::window_for("swarm", options, game.canvas)) {
    play(game, *window);
  } else {
    play_headless(game);
  }
  report(game.world);
  if (!options.screenshot.empty()) demo::save_png(game.draw(), options.screenshot);
  game.session.finish();
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  app::Flags flags("swarm", "Collect gems while a swarm hunts you.");
  demo::add_session_options(flags, options);
  flags.add_integer("--entities", options.settings.baddies, 1, swarm::max_baddies,
                    "How many baddies are in the swarm");
  flags.add_text("--blueprints", options.settings.blueprints, "FILE",
                 "Take the entities from a copy of games/swarm/swarm.xml, and follow its changes");
  flags.set_footer(
      std::string("Keys: WASD or the arrows move, holding R rewinds, P pauses, Escape quits.\n") +
      demo::replay_keys);
  if (const auto status = flags.parse(argc, argv)) return *status;
  options.settings.seed = options.seed;

  try {
    run(options);
  } catch (const std::exception& error) {
    std::cerr << "swarm: " << error.what() << '\n';
    return 1;
  }
}
