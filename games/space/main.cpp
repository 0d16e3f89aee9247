#include <iostream>

#include "common/controls.hpp"
#include "common/online.hpp"
#include "common/png.hpp"
#include "common/session.hpp"
#include "space/online.hpp"
#include "space/screen.hpp"

namespace {

using inlay::Entity;

struct Options : demo::SessionOptions {
  demo::OnlineOptions online;
};

/// The true world. With no transport, it is a replay.
class Host {
 public:
  Host(const Options& options, std::unique_ptr<inlay::Transport> transport)
      : world(space::new_game(options.seed)),
        rules_(space::make_rules(options.threads)),
        session(world, {"space", space::schema(), rules_, space::tick_seconds}, options) {
    if (transport) server_ = space::make_server(world, std::move(transport), {.log = demo::say});
  }

  /// False while the inspector has paused the game. The server goes on, or its clients would give
  /// up on it.
  bool tick() {
    const bool runs = session.wants_tick();
    if (!server_) {
      if (runs) session.tick();
      return runs;
    }
    if (runs) {
      session.tick(space::receive_inputs(*server_, world).add(solar_flare()));
    } else {
      server_->receive_while_paused();
    }
    space::send_changes(*server_, world);
    return runs;
  }

  inlay::World world;

 private:
  /// Damage from outside the simulation, which is recorded like a client's input.
  [[nodiscard]] inlay::Inputs solar_flare() const {
    constexpr std::uint64_t ticks_between_flares = 1500;
    inlay::Inputs flare;
    if ((session.ticks_done() + 1) % ticks_between_flares != 0) return flare;
    world.each([&](Entity entity, const space::Body& body, const space::Shield&) {
      flare.send(space::TakeDamage{entity, {}, 40, body.x, body.y});
    });
    return flare;
  }

  inlay::Schedule rules_;
  std::optional<inlay::Server> server_;

 public:
  demo::Session session;
};

/// A client, flown by keys or by itself.
class Player {
 public:
  explicit Player(std::unique_ptr<inlay::Transport> transport)
      : client(space::make_client(world, std::move(transport))) {}

  /// False once the server is gone.
  bool tick(demo::Window* window) {
    if (const inlay::Result<void> updated = client.update(); !updated) {
      if (client.peer() == 0) updated.value();
      std::cerr << "space: " << updated.error().what() << '\n';
      return false;
    }
    if (client.peer() == 0) return true;
    for (const inlay::Reply& reply : replies_.take()) {
      screen.notice = asked_.extract(reply.request).mapped() +
                      (reply.granted ? ": granted" : ": refused: " + reply.reason);
      demo::say(screen.notice);
    }
    const bool is_first = ticks_++ == 0;
    const Entity ship = client.controlled();
    if (!ship && asked_.empty() && (is_first || (!window && ticks_ % 60 == 0))) ask_for_ship();
    if (const Entity station = world.find("station");
        station && !window && !std::exchange(has_tried_sabotage_, true)) {
      asked_[client.request(inlay::Kill{station})] = "destroy a station";
    }
    client.control(window ? helm_from(*window) : space::autopilot(world, ship));
    screen.follow_events(window ? &window->mixer() : nullptr);
    return true;
  }

  void take_keys(const demo::Window& window) {
    if (client.peer() == 0) return;
    if (window.pressed("N")) ask_for_ship();
    if (window.pressed("K"))
      asked_[client.request(inlay::Kill{client.controlled()})] = "scuttle the ship";
  }

  inlay::World world;
  inlay::Client client;
  space::Screen screen{world, &client};

 private:
  void ask_for_ship() { asked_[client.request(inlay::Create{"ship"})] = "create a ship"; }

  static space::Helm helm_from(const demo::Window& window) {
    return {window.axis({"A", "Left"}, {"D", "Right"}), window.axis({"S", "Down"}, {"W", "Up"}),
            window.held("Space")};
  }

  inlay::EventTap<inlay::Reply> replies_{world};
  std::map<inlay::EventId, std::string> asked_;
  /// Since it joined.
  std::uint64_t ticks_ = 0;
  bool has_tried_sabotage_ = false;
};

void serve(const Options& options) {
  Host host(options, demo::open_transport(options.online));
  for (app::Pacer pacer(space::tick_seconds);
       (options.ticks == 0 || host.session.ticks_done() < options.ticks) && pacer.wait();) {
    host.tick();
  }
  if (!options.screenshot.empty())
    demo::save_png(space::Screen(host.world, nullptr).draw(0), options.screenshot);
  host.session.finish();
}

void replay(const Options& options) {
  Host host(options, nullptr);
  space::Screen screen(host.world, nullptr);
  const auto window = demo::window_for("space", options, screen.draw(0));
  demo::run_loop(
      window.get(), space::tick_seconds,
      {.goes_on = [&] { return host.session.goes_on(window != nullptr); },
       .tick = [&] { host.tick(), screen.follow_events(window ? &window->mixer() : nullptr); },
       .take_keys = [&] { demo::seek_by_keys(*window, *host.session.playback()); },
       .draw = [&](float) -> auto& { return screen.draw(0); }});
  if (!options.screenshot.empty()) demo::save_png(screen.draw(0), options.screenshot);
  host.session.finish();
}

/// Joins a server, or else one of its own in this process.
void play(const Options& options) {
  inlay::MemoryNetwork network;
  std::optional<Host> host;
  if (options.online.join.empty()) host.emplace(options, network.listen());
  Player player(host ? network.connect() : demo::open_transport(options.online));
  const auto window = demo::window_for("space", options, player.screen.draw(0));
  const bool is_watched = window || options.inspect.port >= 0;
  const std::uint64_t ticks = is_watched ? options.ticks : options.headless_ticks();
  // A host shows the true world. A client's is only a copy.
  demo::Inspection inspection(player.world, space::schema(), nullptr,
                              {host ? -1 : options.inspect.port, true});

  std::optional<app::Pacer> pacer;
  if (!window && (is_watched || !host)) pacer.emplace(space::tick_seconds);
  bool is_connected = true;
  std::uint64_t ticks_played = 0;
  const auto tick = [&] {
    inspection.update();
    network.advance(space::tick_seconds);
    const bool is_paused = host && !host->tick();
    is_connected = player.tick(window.get());
    if (!is_paused && player.client.peer() != 0) ++ticks_played;
  };
  demo::run_loop(window.get(), space::tick_seconds,
                 {.goes_on =
                      [&] {
                        return is_connected && (ticks == 0 || ticks_played < ticks) &&
                               (!pacer || pacer->wait());
                      },
                  .tick = tick,
                  .take_keys = [&] { player.take_keys(*window); },
                  .draw = [&](float fraction) -> auto& { return player.screen.draw(fraction); }});

  const inlay::ConnectionStats stats = player.client.stats();
  std::cout << "entities in view " << player.world.size() << ", round trip "
            << static_cast<int>(1000 * stats.round_trip) << " ms, loss "
            << static_cast<int>(100 * stats.loss) << "%, received " << stats.bytes_received
            << " bytes\n";
  if (!options.screenshot.empty()) demo::save_png(player.screen.draw(0), options.screenshot);
  host ? host->session.finish() : demo::print_hash(player.world, space::schema());
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  app::Flags flags("space", "Fly among asteroids and stations, alone or on a server.");
  demo::add_session_options(flags, options);
  demo::add_online_options(flags, options.online);
  for (const char* flag : {"--save", "--record", "--sync-test"}) flags.exclude("--join", flag);
  flags.set_footer(
      "A host has no window, and serves until it is interrupted, or for --ticks.\n"
      "With neither --host nor --join, a server and a client run in this process.\n"
      "Keys: WASD or the arrows fly, Space fires, N asks for a ship, K scuttles it, Escape quits.");
  if (const auto status = flags.parse(argc, argv)) return *status;

  try {
    if (!options.screenshot.empty()) demo::require_writable(options.screenshot);
    (options.online.hosts() ? serve : options.replay.empty() ? play : replay)(options);
  } catch (const std::exception& error) {
    std::cerr << "space: " << error.what() << '\n';
    return 1;
  }
}
