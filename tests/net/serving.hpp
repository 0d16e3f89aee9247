// A server of the town and its clients, on a network in memory.
#pragma once

#include <gmock/gmock.h>

#include <list>

#include "net/online.hpp"
#include "support/expect_error.hpp"

namespace town {

struct TestClient {
  TestClient(std::unique_ptr<inlay::Transport> transport, const inlay::Protocol& protocol,
             inlay::ClientOptions options = {})
      : client(world, protocol, std::move(transport), options) {}

  void update() {
    outcome = problem(client.update());
    for (const inlay::Reply& reply : reply_tap.take()) replies.push_back(reply);
  }

  inlay::World world;
  inlay::Client client;
  inlay::EventTap<inlay::Reply> reply_tap{world};
  std::vector<inlay::Reply> replies;
  std::string outcome;
};

class Serving : public testing::Test {
 protected:
  TestClient& join(inlay::ClientOptions options = {}) {
    return players.emplace_back(network.connect(), protocol, options);
  }

  /// Replaces the server, and its network.
  void restart(inlay::ServerOptions options) {
    players.clear();
    network = inlay::MemoryNetwork();
    server = inlay::Server(world, protocol, network.listen(), std::move(options));
  }

  void run(int ticks) {
    for (; ticks > 0; --ticks) {
      network.advance(seconds_per_tick);
      server.receive().apply(world);
      rules.run(world, 0.5F);
      server.send();
      for (TestClient& player : players) player.update();
    }
  }

  /// Has Create make an entity.
  void allow_creating() {
    server.allow<inlay::Create>(
        [](const inlay::World&, const inlay::Create& request, inlay::PeerId) {
          return request.what == "gold" ? inlay::refuse("no gold") : inlay::grant();
        });
    rules.add("create", inlay::answer<inlay::Create>([](inlay::World& same, const inlay::Create&,
                                                        const inlay::Envelope& envelope) {
                return inlay::grant(same.spawn(Health{static_cast<int>(envelope.sender)}));
              }));
  }

  std::unique_ptr<inlay::Transport> listen() {
    return std::make_unique<Tap>(network.listen(),
                                 [this](std::string_view bytes, inlay::Delivery delivery) {
                                   sent += bytes;
                                   return !loses_datagrams || delivery == inlay::Delivery::reliable;
                                 });
  }

  double seconds_per_tick = tick_seconds;
  inlay::MemoryNetwork network;
  inlay::Protocol protocol = make_protocol();
  inlay::World world;
  inlay::Schedule rules;
  std::string sent;
  bool loses_datagrams = false;
  std::string log;
  inlay::Server server{world,
                       protocol,
                       listen(),
                       {.max_clients = 3,
                        .bytes_per_tick = 2000,
                        .log = [this](std::string_view line) { log.append(line) += '\n'; }}};
  std::list<TestClient> players;
};

}  // namespace town
