// Connects the rules to the outside: the clock, the keyboard, files and the inspector.
#include <SDL.h>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <inlay/history.hpp>
#include <inlay/inspect.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "game.hpp"
#include "screen.hpp"

namespace {

using Clock = std::chrono::steady_clock;
using Path = std::filesystem::path;

constexpr const char* key_help = "Arrows: move   R: rewind   F5: save   F9: load   N: new game";
constexpr std::size_t rewind_seconds = 10;

/// SDL's paths are UTF-8, which Windows does not assume of a std::string.
Path utf8_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

/// Takes a folder's name that SDL allocated. Null gives the current folder.
Path take_folder(char* name) {
  Path folder = utf8_path(name != nullptr ? name : "");
  SDL_free(name);
  return folder;
}

/// The file beside the program, as in a game that you ship, or else the one beside the source.
Path blueprint_file() {
  const Path shipped = take_folder(SDL_GetBasePath()) / "blueprints.xml";
  return std::filesystem::exists(shipped) ? shipped : utf8_path(SOURCE_FOLDER) / "blueprints.xml";
}

/// It is in the user's data folder. A name that ends in ".inlay" would give a binary save.
Path save_file() { return take_folder(SDL_GetPrefPath("", "gems")) / "save.json"; }

bool is_held(SDL_Scancode key) { return SDL_GetKeyboardState(nullptr)[key] != 0; }

gems::Steering read_steering() {
  const auto either = [](SDL_Scancode arrow, SDL_Scancode letter) {
    return is_held(arrow) || is_held(letter) ? 1.0F : 0.0F;
  };
  return {either(SDL_SCANCODE_RIGHT, SDL_SCANCODE_D) - either(SDL_SCANCODE_LEFT, SDL_SCANCODE_A),
          either(SDL_SCANCODE_DOWN, SDL_SCANCODE_S) - either(SDL_SCANCODE_UP, SDL_SCANCODE_W)};
}

class App {
 public:
  /// Prints a URL, at which a browser on this machine can show and edit the running world.
  void start_inspector() {
#ifdef WITH_INSPECTOR
    inspector_ = *inlay::Inspector::start(world_, schema_,
                                          {.schedule = &rules_, .blueprints = &blueprints_});
#else
    report("This build has no inspector, because Inlay was built without inlay::inspect.");
#endif
  }

  void run() {
    inlay::FixedStep step(gems::tick_seconds);
    Clock::time_point last_frame = Clock::now();
    while (handle_events()) {
      // A frame runs as many ticks as fit in the real time since the last frame.
      const Clock::time_point now = Clock::now();
      const std::chrono::duration<double> elapsed = now - last_frame;
      last_frame = now;
      const int due = step.advance(elapsed.count());
      if (due == 0) {
        SDL_Delay(1);  // There is nothing new to draw yet.
        continue;
      }

      const bool rewinding = is_held(SDL_SCANCODE_R);
      for (int i = 0; i < due; ++i) tick(rewinding);
      screen_.set_title(title());
      screen_.draw(world_, rewinding);
    }
  }

 private:
  void tick(bool rewinding) {
#ifdef WITH_INSPECTOR
    if (inspector_) {
      // `update` applies the edits made in the browser, and is false while it pauses the game.
      if (inspector_->update()) inspector_->pause_on_error([&] { play(rewinding); });
      return;
    }
#endif
    play(rewinding);
  }

  void play(bool rewinding) {
    if (rewinding) {
      timeline_.undo();
    } else if (!world_.resource<gems::Round>().lost) {
      // Input reaches the world only as Inputs, so a recorder or a network session could replay it.
      timeline_.advance(inlay::Inputs().set_resource(read_steering()));
    }
  }

  /// Returns false when the player quits.
  bool handle_events() {
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
      if (event.type == SDL_QUIT) return false;
      if (event.type != SDL_KEYDOWN || event.key.repeat != 0) continue;
      const SDL_Scancode key = event.key.keysym.scancode;
      if (key == SDL_SCANCODE_ESCAPE) return false;
      if (key == SDL_SCANCODE_F5) save();
      if (key == SDL_SCANCODE_F9) load();
      if (key == SDL_SCANCODE_N) new_game();
    }
    return true;
  }

  // A call that a bad file can fail returns a Result, and changes nothing if it fails.

  void save() {
    const inlay::Result<void> saved = inlay::save(world_, schema_, save_file());
    report(saved ? "Saved." : saved.error().what());
  }

  void load() {
    inlay::World saved;
    const inlay::Result<void> loaded = inlay::load(saved, schema_, save_file());
    if (!loaded) return report(loaded.error().what());
    // A save has only the resources of the version that wrote it. Check for each that you add.
    if (!saved.try_resource<gems::Round>() || !saved.try_resource<inlay::Random>()) {
      return report("The save is not from this game.");
    }
    world_.restore(saved.snapshot());
    report("Loaded.");
  }

  void new_game() {
    const inlay::Result<inlay::Blueprints> edited =
        gems::load_blueprints(schema_, blueprint_file());
    if (!edited) return report(edited.error().what());
    blueprints_ = *edited;
    world_.restore(gems::make_world(blueprints_, SDL_GetPerformanceCounter()).snapshot());
    report("New game.");
  }

  /// Shows a message on the console, and for a few seconds in the title bar.
  void report(const char* message) {
    std::fprintf(stderr, "%s\n", message);
    message_ = message;
    message_ends_ = Clock::now() + std::chrono::seconds(3);
  }

  [[nodiscard]] std::string title() const {
    const gems::Round& round = world_.resource<gems::Round>();
    const std::string score = "Gems: " + std::to_string(round.score) + "   |   ";
    if (Clock::now() < message_ends_) return score + message_;
    return score + (round.lost ? "Hit! Hold R to rewind, or press N for a new game." : key_help);
  }

  // Each member may use those above it. `*` takes a Result's value, or throws its error.
  inlay::Schema schema_ = gems::make_schema();
  inlay::Blueprints blueprints_ = *gems::load_blueprints(schema_, blueprint_file());
  inlay::Schedule rules_ = gems::make_rules(blueprints_);
  inlay::World world_ = gems::make_world(blueprints_, SDL_GetPerformanceCounter());
  /// It runs each tick, and keeps a snapshot of the world for `undo` to go back to.
  inlay::Timeline timeline_{world_,
                            [this](inlay::World& world) { rules_.run(world, gems::tick_seconds); },
                            {.max_ticks = rewind_seconds * gems::ticks_per_second}};
#ifdef WITH_INSPECTOR
  std::optional<inlay::Inspector> inspector_;
#endif
  gems::Screen screen_;
  std::string message_;
  Clock::time_point message_ends_;
};

/// With no display, SDL falls back to a driver that shows nothing, and the game could not be quit.
void start_sdl() {
  if (SDL_Init(SDL_INIT_VIDEO) != 0) throw std::runtime_error(SDL_GetError());
  const std::string_view driver = SDL_GetCurrentVideoDriver();
  if (driver == "offscreen" || driver == "dummy") throw std::runtime_error("There is no display.");
}

}  // namespace

// On some platforms SDL.h renames main, which therefore needs both parameters and a `return`.
int main(int argc, char* argv[]) {
  const bool inspect = argc == 2 && std::string_view(argv[1]) == "--inspect";
  if (argc > 1 && !inspect) {
    std::fprintf(stderr, "usage: gems [--inspect]\n%s\n", key_help);
    return 2;
  }

  int status = 0;
  try {
    start_sdl();
    App app;
    if (inspect) app.start_inspector();
    app.run();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  SDL_Quit();
  return status;
}
