#include <iostream>

#include "arena/game.hpp"
#include "arena/screen.hpp"
#include "common/controls.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "embedded/arena_keys.hpp"
#include "kit/keys.hpp"

namespace {

struct Options : demo::SessionOptions {
  /// Negative if not given.
  int bots = -1;
  std::string map;
  std::string keys;
  std::string blueprints;
  std::string view = "2d";
};

arena::Settings settings_for(const Options& options, bool has_window) {
  const auto text_of = [](const std::string& file) {
    return file.empty() ? "" : *inlay::read_text(file, 1 << 22);
  };
  const int allies = options.bots >= 0 ? options.bots : has_window ? 0 : 1;
  return {has_window || allies == 0 ? 1 : 0,
          allies,
          options.seed,
          text_of(options.map),
          options.map,
          text_of(options.blueprints),
          options.blueprints};
}

class Game {
 public:
  explicit Game(const Options& options)
      : options_(options),
        keys_(kit::load_keys(embedded::arena_keys, options.keys)[0]),
        window_(demo::window_for("arena", options, screen_.draw())) {
    world_.restore(arena::new_game(settings_for(options, window_ != nullptr)).snapshot());
    session_.emplace(world_, demo::Rules{"arena", arena::schema(), rules_, kit::tick_seconds},
                     options);
    if (options.view == "3d") screen_.switch_view();
    screen_.help = session_->playback()
                       ? "Replay   Left, Right: seek   V: view   Esc: quit"
                       : keys_.hint({"up", "left", "down", "right"}) +
                             ": move  Mouse or arrows: fire  V: view  " + keys_.hint({"pause"}) +
                             ": pause  " + keys_.hint({"restart"}) +
                             ": restart  F5: save  F9: load  Esc: quit";
  }

  void play() {
    demo::run_loop(window_.get(), kit::tick_seconds,
                   {.goes_on = [&] { return session_->goes_on(window_ != nullptr); },
                    .tick = [&] { tick(); },
                    .take_keys = [&] { take_keys(); },
                    .draw = [&](float) -> auto& { return screen_.draw(); }});

    std::cout << "ticks         " << world_.resource<inlay::Time>().tick << "\nwave          "
              << world_.resource<arena::Waves>().number << "\nscore         "
              << world_.resource<arena::Waves>().score << ", best "
              << world_.resource<arena::Campaign>().best_score << "\nmost bullets  "
              << most_bullets_ << '\n';
    if (!options_.screenshot.empty()) demo::save_png(screen_.draw(), options_.screenshot);
    session_->finish();
  }

 private:
  void tick() {
    if (!session_->wants_tick()) return;
    inlay::Inputs inputs;
    if (window_) inputs.send_from(1, read_actions());
    if (session_->ticks_done() % 30 == 0) reload_blueprints(inputs);
    session_->tick(inputs);
    screen_.follow_events(window_ ? &window_->mixer() : nullptr);
    most_bullets_ = std::max(most_bullets_, world_.query<const arena::Bullet>().count());
  }

  [[nodiscard]] kit::Actions read_actions() const {
    kit::Actions actions = keys_.read(*window_);
    if (const inlay::Entity hero = screen_.hero(); hero && actions.primary) {
      kit::point(actions.aim_x, actions.aim_y, world_.get<kit::Position>(hero),
                 screen_.view().place_at(window_->pointer()));
    }
    return actions;
  }

  /// A change to the file becomes an input, so that a recording has it. A broken one is reported
  /// once.
  void reload_blueprints(inlay::Inputs& inputs) {
    if (options_.blueprints.empty() || session_->playback()) return;
    const std::string text = inlay::read_text(options_.blueprints, 1 << 22).value_or("");
    if (text.empty() || text == world_.resource<arena::Mods>().text || text == broken_mods_) return;
    const auto blueprints = arena::make_blueprints(text, options_.blueprints);
    blueprints ? void(inputs.set_resource(arena::Mods{text})) : void(broken_mods_ = text);
    tell(blueprints ? inlay::Result<void>() : blueprints.error(), "Blueprints reloaded");
  }

  void take_keys() {
    if (window_->pressed("V")) screen_.switch_view();
    if (session_->playback()) return demo::seek_by_keys(*window_, *session_->playback());
    const std::string file = options_.save.empty() ? "arena.inlay" : options_.save;
    if (window_->pressed("F5")) tell(inlay::save(world_, arena::schema(), file), "Saved");
    if (window_->pressed("F9")) tell(inlay::load(world_, arena::schema(), file), "Loaded");
  }

  void tell(const inlay::Result<void>& outcome, const char* success) {
    screen_.announce(outcome ? success : "That failed: see the terminal");
    (outcome ? std::cout << success : std::cerr << outcome.error().what()) << '\n' << std::flush;
  }

  const Options& options_;
  kit::KeyMap keys_;
  inlay::World world_ = arena::new_game({});
  inlay::Schedule rules_ = arena::make_rules(options_.threads);
  arena::Screen screen_{world_};
  std::unique_ptr<demo::Window> window_;
  std::optional<demo::Session> session_;
  std::string broken_mods_;
  std::size_t most_bullets_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  Options options;
  app::Flags flags("arena", "A top-down shooter: hold out against waves of enemies.");
  demo::add_session_options(flags, options);
  flags.add_integer("--bots", options.bots, 0, 16,
                    "How many allies play by themselves; by default, one if there is no window");
  flags.add_text("--map", options.map, "FILE", "A map like games/arena/foundry.map, or from Tiled");
  flags.add_text("--blueprints", options.blueprints, "FILE",
                 "More enemies and items, like games/arena/arena.xml. Changes show as you play");
  flags.add_text("--keys", options.keys, "FILE", "Keys and a gamepad, like games/arena/arena.keys");
  flags.add_choice("--view", options.view, {"2d", "3d"}, "The view to start in");
  flags.set_footer(
      std::string(
          "The keys are shown on the screen. F5 and F9 use the file of --save, or arena.inlay.\n") +
      demo::replay_keys);
  if (const auto status = flags.parse(argc, argv)) return *status;

  try {
    if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
    Game(options).play();
  } catch (const std::exception& error) {
    std::cerr << "arena: " << error.what() << '\n';
    return 1;
  }
}
