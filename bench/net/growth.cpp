// How the cost of a server and its clients grows with the world, when clients see all of it.
#include <inlay/net.hpp>

#include <list>

#include "core/scene.hpp"
#include "harness/catalog.hpp"

namespace bench {
namespace {

/// Entities that stand still, in families of ten, and a server with no visibility rule.
class StillWorld {
 public:
  explicit StillWorld(std::size_t entities) {
    inlay::Entity above;
    for (std::size_t id = 0; id < entities; ++id) {
      const inlay::Entity entity = world_.spawn(Position{static_cast<float>(id), 1});
      id % 10 == 0 ? void(above = entity) : inlay::set_parent(world_, entity, above);
    }
  }

  /// Ticks until each of the new clients has every entity.
  void join(std::size_t clients) {
    while (copies_.size() < clients) copies_.emplace_back(protocol_, network_.connect());
    const auto is_whole = [this](const Copy& copy) { return copy.world.size() == world_.size(); };
    while (!std::ranges::all_of(copies_, is_whole)) serve(), update_clients();
  }

  void serve() {
    server_.receive().apply(world_);
    server_.send();
  }

  void update_clients() {
    network_.advance(1.0 / 60);
    for (Copy& copy : copies_) copy.client.update().value();
  }

  [[nodiscard]] std::uint64_t bytes_sent() const { return server_.stats(1).bytes_sent; }

  void check(Trial& trial) const {
    copies_.back().world.each([&](const Position& position) { trial.check(position); });
  }

 private:
  struct Copy {
    Copy(const inlay::Protocol& protocol, std::unique_ptr<inlay::Transport> transport)
        : client(world, protocol, std::move(transport)) {}
    inlay::World world;
    inlay::Client client;
  };

  static inlay::Protocol declare(inlay::Schema& schema) {
    schema.add<Position>();
    inlay::Protocol protocol(schema, "bench");
    protocol.component<Position>();
    protocol.hierarchy();
    return protocol;
  }

  inlay::Schema schema_;
  inlay::Protocol protocol_ = declare(schema_);
  inlay::MemoryNetwork network_;
  inlay::World world_;
  inlay::Server server_{world_, protocol_, network_.listen()};
  std::list<Copy> copies_;
};

/// Both ends are timed.
void time_client_join(Trial& trial) {
  for (std::size_t sample = 0; sample < std::min<std::size_t>(trial.samples(), 3); ++sample) {
    StillWorld still(trial.entities());
    trial.time([&] { still.join(1); });
    trial.end_sample(trial.entities());
    still.check(trial);
  }
}

void time_idle_server(Trial& trial) {
  StillWorld still(trial.entities() / 10);
  still.join(trial.quick() ? 2 : 64);
  // Links are sent once more when the client is known to have their targets.
  for (std::uint64_t before = 0; still.bytes_sent() - before > 16;) {
    before = still.bytes_sent();
    still.serve();
    still.update_clients();
  }
  for (std::size_t sample = 0; sample < trial.samples(); ++sample) {
    constexpr std::size_t ticks = 20;
    for (std::size_t tick = 0; tick < ticks; ++tick) {
      trial.time([&] { still.serve(); });
      still.update_clients();
    }
    trial.end_sample(ticks * 1000);
  }
  still.check(trial);
}

const Registration net_growth([](Catalog& catalog) {
  catalog.scenarios.push_back({"client-join", "a client joins a server, until it has every entity",
                               "ns per entity", "inlay", 1'000'000});
  catalog.scenarios.push_back(
      {"serve-idle", "a tick in which nothing changes, for 64 clients and a tenth of the entities",
       "us per tick", "inlay", 100'000});
  catalog.entries.push_back({"client-join", "inlay", time_client_join});
  catalog.entries.push_back({"serve-idle", "inlay", time_idle_server});
  for (const char* name : {"client-join", "serve-idle"})
    catalog.targets.push_back({name, Goal::grows, 1.5, {}, 10'000});
});

}  // namespace
}  // namespace bench
