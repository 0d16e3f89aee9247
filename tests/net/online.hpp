// The town, online in both ways.
#pragma once

#include <inlay/net.hpp>

#include "io/town.hpp"

namespace town {

inline constexpr double tick_seconds = 1.0 / 30;
inline constexpr inlay::NetworkConditions bad_network{
    .loss = 0.2, .duplication = 0.05, .delay = 0.2, .jitter = 0.08};

/// Gate is the input, Rumour is an event and a request, and Position is quantised.
inlay::Protocol make_protocol(const inlay::Schema& types = schema(), const char* name = "town");

/// Those on street 3 are hidden.
void show_all_but_a_street(const inlay::World& world, inlay::PeerId peer, inlay::View& view);

/// What is replicated of the server's visible entities, or of a client's copies of them, in the
/// server's handles.
std::string view_of(const inlay::World& world, const inlay::Client* client = nullptr);

/// One peer of a rollback session. Each player's Gate adds to the arrivals.
struct Peer {
  Peer(bool hosts, std::unique_ptr<inlay::Transport> transport, inlay::RollbackOptions options);

  /// With an input that changes now and then.
  inlay::Result<void> advance() {
    return session.advance({random.chance(0.2) ? input = random.below(2) : input});
  }

  inlay::World world;
  inlay::Schedule rules;
  inlay::Step step = [this](inlay::World& running) { rules.run(running, 0.5F); };
  inlay::RollbackSession<Gate> session;
  inlay::Random random{1};
  int input = 0;
};

/// Passes everything on, apart from what `filter(bytes, delivery)` refuses.
class Tap final : public inlay::Transport {
 public:
  using Filter = std::function<bool(std::string_view, inlay::Delivery)>;
  Tap(std::unique_ptr<inlay::Transport> inner, Filter filter)
      : inner_(std::move(inner)), filter_(std::move(filter)) {}

  std::optional<inlay::TransportEvent> poll() override { return inner_->poll(); }
  void send(inlay::ConnectionId connection, std::string_view bytes,
            inlay::Delivery delivery) override {
    if (filter_(bytes, delivery)) inner_->send(connection, bytes, delivery);
  }
  void flush() override { inner_->flush(); }
  void close(inlay::ConnectionId connection, std::string_view reason) override {
    inner_->close(connection, reason);
  }
  bool reconnect() override { return inner_->reconnect(); }

 private:
  std::unique_ptr<inlay::Transport> inner_;
  Filter filter_;
};

}  // namespace town
