#include <inlay/net.hpp>

#include <list>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

constexpr std::size_t entities_in_view = 1000;

/// Movers on a field 4,096 wide, whose positions are sent to the nearest 1/16.
class Arena {
 public:
  Arena(std::size_t entities, std::size_t clients, bool over_udp) {
    schema_.add<Position>();
    inlay::Protocol protocol(schema_, "bench");
    protocol.component<Position>()
        .quantise("x", -1024, 3071, 1.0 / 16)
        .quantise("y", -1024, 3071, 1.0 / 16);
    for (std::uint32_t id = 0; id < entities; ++id) {
      handles.push_back(
          world.spawn(Position{static_cast<float>(id % 2048), static_cast<float>(id / 2048 % 2048)},
                      Velocity{static_cast<float>(id % 16 + 4), -5}));
    }
    inlay::UdpListener listener =
        over_udp ? *inlay::listen_udp() : inlay::UdpListener{network_.listen(), 0, {}};
    server.emplace(world, protocol, std::move(listener.transport));
    // Each client's entities are spread over the whole world, and no two clients share one.
    const std::size_t stride = std::max<std::size_t>(entities / entities_in_view, 1);
    server->set_visibility(
        [this, stride](const inlay::World&, inlay::PeerId peer, inlay::View& view) {
          for (std::size_t i = peer % stride; i < handles.size(); i += stride)
            view.show(handles[i]);
        });
    while (viewers_.size() < clients) {
      viewers_.emplace_back(
          protocol, over_udp ? *inlay::connect_udp({.port = listener.port}) : network_.connect());
    }
    for (int tick = 0; tick < 20; ++tick) serve(), update_clients();
  }

  void serve() {
    static_cast<void>(server->receive());
    server->send();
  }

  void update_clients() {
    network_.advance(1.0 / 30);
    for (Viewer& viewer : viewers_) viewer.client.update().value();
  }

  /// Throws unless each client has all of its view, as it is now.
  void check_clients() const {
    for (const Viewer& viewer : viewers_) {
      if (viewer.world.size() + 1 < std::min(handles.size(), entities_in_view))
        throw std::logic_error("a client lacks entities");
      viewer.world.each([&](inlay::Entity copy, const Position& position) {
        const float error = position.x - world.get<Position>(viewer.client.on_server(copy)).x;
        if (std::abs(error) > 1.F / 30) throw std::logic_error("a client is behind");
      });
    }
  }

  inlay::World world;
  std::vector<inlay::Entity> handles;

 private:
  struct Viewer {
    Viewer(const inlay::Protocol& protocol, std::unique_ptr<inlay::Transport> transport)
        : client(world, protocol, std::move(transport)) {}
    inlay::World world;
    inlay::Client client;
  };

  inlay::Schema schema_;
  inlay::MemoryNetwork network_;
  std::list<Viewer> viewers_;

 public:
  std::optional<inlay::Server> server;
};

/// Only the server's share is timed, with its encryption and its system calls.
template <std::size_t Clients>
void time_ticks(Trial& trial) {
  Arena arena(trial.entities(), trial.quick() ? Clients / 32 : Clients, true);
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    constexpr std::size_t ticks = 5;
    for (std::size_t tick = 0; tick < ticks; ++tick) {
      trial.time([&] {
        arena.world.each(move);
        if (Clients != 0) arena.serve();
      });
      arena.update_clients();
    }
    trial.end_sample(ticks * 1'000'000);
  }
  arena.check_clients();
  arena.world.each([&](const Position& position) { trial.check(position); });
}

/// One entity in `Every` of the client's view moves. With zero, none does.
template <std::size_t Every>
void weigh_traffic(Trial& trial) {
  constexpr std::size_t ticks = 100;
  Arena arena(entities_in_view, 1, true);
  const std::uint64_t before = arena.server->stats(1).bytes_sent;
  for (std::size_t tick = 0; tick < ticks; ++tick) {
    for (std::size_t i = 0; Every != 0 && i < entities_in_view; i += Every) {
      move(arena.world.edit<Position>(arena.handles[i]),
           arena.world.get<Velocity>(arena.handles[i]));
    }
    arena.serve();
    arena.update_clients();
  }
  arena.check_clients();
  const std::size_t counted = Every != 0 ? entities_in_view / Every : entities_in_view;
  trial.record(static_cast<double>(arena.server->stats(1).bytes_sent - before) /
               static_cast<double>(ticks * counted));
}

const Registration net_inlay([](Catalog& catalog) {
  catalog.scenarios.push_back(
      {"serve", "a tick of movement, sent over UDP to 64 clients that each see 1,000",
       "ms per tick", "inlay", 1'000'000});
  catalog.scenarios.push_back(
      {.name = "traffic",
       .description = "what a client that sees 1,000 is sent, with all headers",
       .unit = "bytes per moved entity and tick",
       .subject = "all-move",
       .sized = false});
  catalog.entries.insert(catalog.entries.end(), {{"serve", "inlay", time_ticks<64>},
                                                 {"serve", "simulation-alone", time_ticks<0>},
                                                 {"traffic", "all-move", weigh_traffic<1>},
                                                 {"traffic", "a-quarter-move", weigh_traffic<4>},
                                                 {"traffic", "none-move", weigh_traffic<0>}});
});

}  // namespace
}  // namespace bench
