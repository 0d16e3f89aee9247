// A script is what one end of a connection hears: messages, each after its length. An empty one
// ends a tick. The seeds are captured from honest peers.

#include "fuzz/readers.hpp"
#include "net/online.hpp"
#include "support/bytes.hpp"

namespace fuzz {
namespace {

using inlay::TransportEvent;

class Scripted final : public inlay::Transport {
 public:
  Scripted(std::string_view script, bool& closed) : in_(script), closed_(closed) {}

  std::optional<TransportEvent> poll() override {
    if (!std::exchange(connected_, true)) return TransportEvent{TransportEvent::connected, 1};
    const std::string_view bytes = is_drained_ ? std::string_view() : in_.text();
    is_drained_ = bytes.empty();
    if (is_drained_ || closed_) return std::nullopt;
    return TransportEvent{TransportEvent::message, 1, std::string(bytes)};
  }
  void send(inlay::ConnectionId, std::string_view, inlay::Delivery) override {}
  void close(inlay::ConnectionId, std::string_view) override { closed_ = true; }

  /// An empty message ends a tick's share of the script, however often the peer polls.
  void begin_tick() { is_drained_ = false; }

 private:
  inlay::detail::ByteReader in_;
  bool& closed_;
  bool connected_ = false;
  bool is_drained_ = false;
};

constexpr int ticks = 16;

/// It has a quantised number in each kind of container.
struct Trail {
  std::vector<std::optional<Position>> steps;
  std::variant<inlay::Entity, Position> goal;
};

/// The town's, with a small resource, a large one, and a component for the mayor's owner alone.
inlay::Protocol served_protocol() {
  static const inlay::Schema types = [] {
    inlay::Schema all = game::make_schema();
    all.add<town::Citizen, town::Rumour, town::Gate, Trail>();
    return all;
  }();
  inlay::Protocol protocol = town::make_protocol(types);
  protocol.component<Trail>().quantise("", -100, 100, 0.25).interpolate().owner_only();
  protocol.resource<town::Gate>();
  protocol.resource<town::Rumour>();
  return protocol;
}

struct ServerEnd {
  explicit ServerEnd(std::unique_ptr<inlay::Transport> transport)
      : server(world, served_protocol(), std::move(transport)) {
    const auto anything = [](const inlay::World&, const auto&, inlay::PeerId) {
      return inlay::grant();
    };
    server.allow<town::Rumour>(anything);
    server.allow<inlay::Kill>(anything);
    rules.add("kill", inlay::answer_kills());
    world.set_resource(town::Rumour{world.find("mayor"), std::string(1200, '.')});
  }

  void tick() {
    server.receive().apply(world);
    server.give_control(1, world.find("mayor"));
    if (const inlay::Entity mayor = world.find("mayor"))
      world.set(mayor, Trail{{Position{++step, 0}, std::nullopt}, Position{}});
    rules.run(world, 0.5F);
    server.send();
  }

  inlay::World world = town::make_world(12);
  inlay::Schedule rules = town::make_rules();
  inlay::Server server;
  float step = 0;
};

struct ClientEnd {
  explicit ClientEnd(std::unique_ptr<inlay::Transport> transport)
      : client(world, served_protocol(), std::move(transport), {.max_entities = 4096}) {
    client.set_prediction([](inlay::World&, inlay::Entity) {});
  }

  void tick() {
    if (!client.update() || client.peer() == 0) return;
    client.control(town::Gate{2});
    client.request(town::Rumour{client.controlled(), "news"});
    for (const inlay::Entity entity : world.query<const Position>().entities())
      static_cast<void>(client.smoothed<Position>(entity));
    for (const inlay::Entity entity : world.query<const Trail>().entities())
      static_cast<void>(client.smoothed<Trail>(entity));
  }

  inlay::World world;
  inlay::Client client;
};

template <bool Hosts>
struct Player : town::Peer {
  explicit Player(std::unique_ptr<inlay::Transport> transport)
      : Peer(Hosts, std::move(transport), {.desync_folder = ""}) {}
  void tick() { static_cast<void>(advance()); }
};

template <class End>
bool read_script(std::string_view script) {
  bool closed = false;
  auto owned = std::make_unique<Scripted>(script, closed);
  Scripted& transport = *owned;
  End end(std::move(owned));
  for (int tick = 0; tick < ticks; ++tick) {
    transport.begin_tick();
    end.tick();
  }
  return !closed;
}

template <class Host, class Joiner, bool OfHost>
std::vector<std::string> capture() {
  inlay::MemoryNetwork network;
  std::string heard[2];
  const auto tapped = [&](std::unique_ptr<inlay::Transport> inner, std::string& script) {
    return std::make_unique<town::Tap>(std::move(inner),
                                       [&script](std::string_view bytes, inlay::Delivery) {
                                         inlay::detail::put_text(script, bytes);
                                         return true;
                                       });
  };
  Host host(tapped(network.listen(), heard[0]));
  Joiner joiner(tapped(network.connect(), heard[1]));
  for (int tick = 0; tick < ticks; ++tick) {
    heard[1] += '\0';
    host.tick();
    heard[0] += '\0';
    joiner.tick();
  }
  return {heard[OfHost ? 1 : 0]};
}

}  // namespace

std::vector<Reader> message_readers() {
  return {
      {"server_messages", read_script<ServerEnd>, capture<ServerEnd, ClientEnd, true>},
      {"client_messages", read_script<ClientEnd>, capture<ServerEnd, ClientEnd, false>},
      {"host_messages", read_script<Player<true>>, capture<Player<true>, Player<false>, true>},
      {"guest_messages", read_script<Player<false>>, capture<Player<true>, Player<false>, false>}};
}

}  // namespace fuzz
