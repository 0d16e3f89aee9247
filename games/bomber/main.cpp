#include <iostream>

#include "bomber/screen.hpp"
#include "common/controls.hpp"
#include "common/online.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "embedded/bomber_keys.hpp"
#include "kit/keys.hpp"

namespace {

using kit::Actions;

struct Options : demo::SessionOptions {
  demo::OnlineOptions online;
  /// Each is negative if it was not given.
  int people = -1;
  int bots = -1;
  int wins = 3;
  std::string map;
  std::string keys;
};

/// Whatever the flags leave open makes a full game, as far as the map has room.
bomber::Settings settings_for(const Options& options, bool has_window) {
  bomber::Settings settings{0,
                            0,
                            options.wins,
                            options.seed,
                            options.map.empty() ? "" : *inlay::read_text(options.map, 1 << 22),
                            options.map};
  const auto room = std::min(
      static_cast<int>(bomber::new_game(settings).resource<kit::TileMap>().marked("player").size()),
      bomber::most_players);
  const bool is_online = options.online.is_online();
  const int fewest = is_online ? 2 : has_window && options.bots < room ? 1 : 0;
  settings.people = options.people >= 0
                        ? options.people
                        : std::max(fewest, options.bots >= 0 ? 2 - options.bots : 0);
  settings.bots = options.bots >= 0 ? options.bots
                  : is_online       ? 0
                                    : std::max(room - settings.people, 0);
  if (const int all = settings.people + settings.bots; all < 2 || all > bomber::most_players) {
    throw std::runtime_error("--players and --bots come to " + std::to_string(all) +
                             ", and a game is for 2 to 4.");
  }
  return settings;
}

/// What stands in the banner of an online game until this peer is playing.
std::string notice_for(const inlay::JoinProgress& joining, bool started) {
  if (joining.done) return started ? "" : "Waiting for players";
  if (joining.bytes_total == 0) return "Joining";
  if (joining.bytes_received < joining.bytes_total)
    return "Joining: " + std::to_string(100 * joining.bytes_received / joining.bytes_total) + '%';
  return "Catching up: " + std::to_string(joining.ticks_behind) + " ticks";
}

class Game {
 public:
  explicit Game(const Options& options)
      : options_(options),
        keys_(kit::load_keys(embedded::bomber_keys, options.keys)),
        window_(demo::window_for("bomber", options, screen_.draw())),
        settings_(settings_for(options, window_ != nullptr)) {
    world_.restore(bomber::new_game(settings_).snapshot());
  }

  void play_here() {
    demo::Session session(world_, rules_, options_);
    const auto& seats = world_.resource<bomber::Match>().seats;
    show_help(session.playback()
                  ? 0
                  : static_cast<std::size_t>(std::ranges::count(seats, bomber::Seat::person)));
    const auto tick = [&] {
      if (!session.wants_tick()) return;
      inlay::Inputs inputs;
      // The first player's keys also pause and restart a game of bots.
      for (inlay::PeerId player = 1; player <= keys_.size(); ++player)
        inputs.send_from(player, actions_of(player, keys_[player - 1]));
      session.tick(inputs);
    };
    run([&] { return session.goes_on(window_ != nullptr); }, tick, session.playback());
    session.finish();
  }

  void play_online() {
    using Session = inlay::RollbackSession<Actions>;
    const auto room =
        std::min(world_.resource<kit::TileMap>().marked("player").size(), keys_.size());
    Session session = (options_.online.hosts() ? Session::host : Session::join)(
        world_, bomber::schema(), demo::step_of(rules_, options_.sync_test),
        demo::open_transport(options_.online),
        {.name = "bomber 1",
         .start_players = static_cast<std::uint32_t>(std::max(settings_.people, 1)),
         .max_players = static_cast<std::uint32_t>(room),
         .ticks = window_ || !options_.online.hosts() ? options_.ticks : options_.headless_ticks(),
         .record = options_.record,
         .record_options = {.note = "bomber"},
         .log = demo::say});
    // An edit would put this peer out of step with the others.
    demo::Inspection inspection(world_, bomber::schema(), &schedule_,
                                {options_.inspect.port, true});
    show_help(1);

    std::optional<app::Pacer> pacer;
    if (!window_) pacer.emplace(kit::tick_seconds);
    inlay::Result<void> outcome;
    const auto tick = [&] {
      inspection.update();
      outcome = session.advance(actions_of(session.peer(), keys_[0]));
      screen_.notice = notice_for(session.join_progress(), session.started());
    };
    run([&] { return outcome && !session.ended() && (!pacer || pacer->wait()); }, tick, nullptr);
    session.leave().value();
    outcome.value();
    std::cout << "ticks rerun  " << session.ticks_rerun() << '\n';
    if (!options_.save.empty()) inlay::save(world_, bomber::schema(), options_.save).value();
    demo::print_hash(world_, bomber::schema());
  }

 private:
  /// With no window, a person's seat plays as a bot would.
  Actions actions_of(inlay::PeerId player, const kit::KeyMap& keys) {
    if (window_) return keys.read(*window_);
    for (const auto [entity, controller] : world_.query<const kit::Controller>()) {
      if (controller.player == player) return bomber::plan(world_, entity, stand_ins_[player]);
    }
    return {};
  }

  void show_help(std::size_t people) {
    for (std::size_t i = 0; i < people; ++i) {
      screen_.help.push_back((people > 1 ? "P" + std::to_string(i + 1) + "   " : "") +
                             keys_[i].hint({"up", "left", "down", "right"}) + ": move   " +
                             keys_[i].hint({"primary"}) + ": bomb   " +
                             keys_[i].hint({"secondary"}) + ": remote");
    }
    screen_.help.push_back(!options_.replay.empty()
                               ? "Replay   Left, Right: seek   Esc: quit"
                               : keys_[0].hint({"pause"}) + ": pause   " +
                                     keys_[0].hint({"restart"}) + ": restart   Esc: quit");
  }

  void run(const std::function<bool()>& goes_on, const std::function<void()>& tick,
           inlay::Playback* replay) {
    demo::run_loop(
        window_.get(), kit::tick_seconds,
        {.goes_on = goes_on,
         .tick = [&] { tick(), screen_.follow_events(window_ ? &window_->mixer() : nullptr); },
         .take_keys = [&] { replay ? demo::seek_by_keys(*window_, *replay) : void(); },
         .draw = [&](float) -> auto& { return screen_.draw(); }});

    const auto& match = world_.resource<bomber::Match>();
    std::cout << "ticks        " << world_.resource<inlay::Time>().tick << "\nround        "
              << match.round << "\nwins        ";
    for (const int wins : match.wins) std::cout << ' ' << wins;
    std::cout << '\n';
    if (!options_.screenshot.empty()) demo::save_png(screen_.draw(), options_.screenshot);
  }

  const Options& options_;
  kit::KeyMaps keys_;
  inlay::World world_ = bomber::new_game({});
  inlay::Schedule schedule_ = bomber::make_rules(options_.threads);
  demo::Rules rules_{"bomber", bomber::schema(), schedule_, kit::tick_seconds};
  bomber::Screen screen_{world_};
  std::unique_ptr<demo::Window> window_;
  bomber::Settings settings_;
  std::map<inlay::PeerId, bomber::Bot> stand_ins_;
};

}  // namespace

int main(int argc, char** argv) {
  Options options;
  app::Flags flags("bomber", "A bomb-maze game for 2 to 4 people or bots.");
  demo::add_session_options(flags, options);
  flags.add_integer("--players", options.people, 0, 4,
                    "How many people play here, or how many a host waits for");
  flags.add_integer(
      "--bots", options.bots, 0, 4,
      "How many bots play; by default, they fill the seats of a game that is not online");
  flags.add_integer("--wins", options.wins, 1, 9, "How many rounds win a match");
  flags.add_text("--map", options.map, "FILE", "A map like games/bomber/classic.map");
  flags.add_text("--keys", options.keys, "FILE",
                 "Keys and gamepads, like games/bomber/bomber.keys");
  demo::add_online_options(flags, options.online);
  flags.exclude("--host", "--load");
  flags.set_footer(std::string("The keys are shown on the screen.\n") + demo::replay_keys);
  if (const auto status = flags.parse(argc, argv)) return *status;

  try {
    if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
    Game game(options);
    options.online.is_online() ? game.play_online() : game.play_here();
  } catch (const std::exception& error) {
    std::cerr << "bomber: " << error.what() << '\n';
    return 1;
  }
}
