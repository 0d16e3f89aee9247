#include <inlay/net/memory_network.hpp>
#include <inlay/schedule/random.hpp>

#include <map>
#include <set>

#include "net/wire.hpp"

namespace inlay {
namespace detail {

/// The state that a MemoryNetwork shares with its transports. Sending puts an event straight into
/// the receiver's inbox, under the time at which it arrives. Retransmission is not acted out: a
/// reliable message is delayed by a round trip for each time that it would have been lost.
///
/// Endpoint 0 is the server's, and a client's is its number plus one.
struct SimulatedNetwork {
  struct Endpoint {
    bool exists = false;
    bool cut = false;
    /// When it last polled.
    double polled = 0;
    /// By the time of arrival.
    std::multimap<double, TransportEvent> inbox = {};
  };

  /// One endpoint's side of a connection.
  struct Side {
    /// The last time at which the other side could have heard from this one.
    double heard;
    bool closed;
    /// When the latest reliable message from this side arrives.
    double reliable_at;
    ConnectionStats stats;
  };

  struct Connection {
    std::size_t client = 0;
    /// Reliable messages that an outage holds up, each with the endpoint that sent it.
    std::vector<std::pair<std::size_t, TransportEvent>> held = {};
    Side sides[2] = {};

    Side& side(std::size_t end) { return sides[end == 0 ? 0 : 1]; }
    [[nodiscard]] std::size_t other(std::size_t end) const { return end == 0 ? client : 0; }
  };

  [[nodiscard]] bool is_reachable(const Connection& connection) const {
    const Endpoint& client = endpoints[connection.client];
    return endpoints[0].exists && client.exists && !client.cut;
  }

  double draw_arrival() { return now + conditions.delay + conditions.jitter * random.unit(); }

  void enqueue(std::size_t end, double time, TransportEvent event) {
    if (endpoints[end].exists) endpoints[end].inbox.emplace(time, std::move(event));
  }

  void send_reliably(Connection& connection, std::size_t from, TransportEvent event) {
    if (!is_reachable(connection) || conditions.loss >= 1 || !connection.held.empty()) {
      connection.held.emplace_back(from, std::move(event));
      return;
    }
    double time = draw_arrival();
    while (random.chance(conditions.loss)) time += 2 * conditions.delay + conditions.jitter;
    double& latest = connection.side(from).reliable_at;
    enqueue(connection.other(from), latest = std::max(latest, time), std::move(event));
  }

  /// Tells both ends of each pending connection that can be made now.
  void accept_pending() {
    for (auto id = pending.begin(); id != pending.end();) {
      Connection& connection = connections.at(*id);
      if (!is_reachable(connection)) {
        ++id;
        continue;
      }
      for (const std::size_t from : {connection.client, std::size_t{0}})
        send_reliably(connection, from, {TransportEvent::connected, *id});
      id = pending.erase(id);
    }
  }

  void forget(ConnectionId id) {
    connections.erase(id);
    pending.erase(id);
  }

  /// Retries the messages that are held up, and times out the connections that have been silent.
  void advance(double seconds) {
    now += seconds;
    for (auto at = connections.begin(); at != connections.end();) {
      auto& [id, connection] = *at;
      for (auto& [from, event] : std::exchange(connection.held, {}))
        send_reliably(connection, from, std::move(event));
      const bool is_open = is_reachable(connection) && connection.held.empty();
      bool lost = false;
      for (const std::size_t end : {std::size_t{0}, connection.client}) {
        double& heard = connection.side(end).heard;
        if (is_open && endpoints[end].polled >= now - seconds - 1e-9) heard = now;
        lost = lost || now - heard > conditions.timeout;
      }
      for (const std::size_t end : {std::size_t{0}, connection.client}) {
        if (!lost || connection.side(end).closed || (end == 0 && pending.contains(id))) continue;
        std::erase_if(endpoints[end].inbox,
                      [&](const auto& entry) { return entry.second.connection == at->first; });
        enqueue(end, now, {TransportEvent::lost, id, "it timed out"});
      }
      const ConnectionId passed = (at++)->first;
      if (lost) forget(passed);
    }
  }

  NetworkConditions conditions;
  Random random;
  double now = 0;
  std::vector<Endpoint> endpoints;
  std::map<ConnectionId, Connection> connections;
  /// The connections that the server has yet to accept.
  std::set<ConnectionId> pending;
  ConnectionId last_id = 0;
};

namespace {

class MemoryTransport final : public Transport {
  using Connection = SimulatedNetwork::Connection;

 public:
  MemoryTransport(std::shared_ptr<SimulatedNetwork> network, std::size_t end)
      : net_(std::move(network)), end_(end) {
    net_->endpoints[end] = {.exists = true, .polled = net_->now};
    reconnect();
  }
  ~MemoryTransport() override { net_->endpoints[end_] = {}; }

  std::optional<TransportEvent> poll() override {
    net_->endpoints[end_].polled = net_->now;
    net_->accept_pending();
    auto& inbox = net_->endpoints[end_].inbox;
    while (!inbox.empty() && inbox.begin()->first <= net_->now + 1e-9) {
      TransportEvent event = std::move(inbox.extract(inbox.begin()).mapped());
      if (event.what == TransportEvent::lost) return event;
      auto* const connection = find(event.connection);
      if (connection == nullptr) continue;
      connection->side(end_).stats.bytes_received += event.bytes.size();
      if (event.what == TransportEvent::closed) net_->forget(event.connection);
      return event;
    }
    return std::nullopt;
  }

  void send(ConnectionId id, std::string_view bytes, Delivery delivery) override {
    require_sendable(bytes, delivery);
    auto* const connection = find(id);
    if (connection == nullptr) return;
    const auto event = [&] {
      return TransportEvent{TransportEvent::message, id, std::string(bytes)};
    };
    ConnectionStats& stats = connection->side(end_).stats;
    stats.bytes_sent += bytes.size();
    if (delivery == Delivery::reliable) return net_->send_reliably(*connection, end_, event());
    for (int copies = net_->random.chance(net_->conditions.duplication) ? 2 : 1; copies > 0;
         --copies) {
      const bool lost =
          net_->random.chance(net_->conditions.loss) || !net_->is_reachable(*connection);
      stats.loss += ((lost ? 1 : 0) - stats.loss) / 64;
      if (!lost) net_->enqueue(connection->other(end_), net_->draw_arrival(), event());
    }
  }

  void close(ConnectionId id, std::string_view reason) override {
    auto* const connection = find(id);
    if (connection == nullptr) return;
    net_->send_reliably(*connection, end_, {TransportEvent::closed, id, std::string(reason)});
    connection->side(end_).closed = true;
    if (connection->side(connection->other(end_)).closed) net_->forget(id);
  }

  bool reconnect() override {
    if (end_ == 0) return false;
    Connection& connection = net_->connections[++net_->last_id];
    connection.client = end_;
    for (SimulatedNetwork::Side& side : connection.sides) side.heard = net_->now;
    net_->pending.insert(net_->last_id);
    return true;
  }

  [[nodiscard]] ConnectionStats stats(ConnectionId id) const override {
    auto* const connection = find(id);
    if (connection == nullptr) return {};
    ConnectionStats stats = connection->side(end_).stats;
    stats.round_trip = 2 * net_->conditions.delay + net_->conditions.jitter;
    return stats;
  }

  [[nodiscard]] std::optional<double> clock_seconds() const override { return net_->now; }

 private:
  /// Null unless the connection is this endpoint's, and it has not closed it.
  [[nodiscard]] Connection* find(ConnectionId id) const {
    const auto found = net_->connections.find(id);
    const bool is_own =
        found != net_->connections.end() && (end_ == 0 || end_ == found->second.client);
    return is_own && !found->second.side(end_).closed ? &found->second : nullptr;
  }

  std::shared_ptr<SimulatedNetwork> net_;
  std::size_t end_;
};

}  // namespace
}  // namespace detail

MemoryNetwork::MemoryNetwork(NetworkConditions conditions, std::uint64_t seed)
    : network_(std::make_shared<detail::SimulatedNetwork>()) {
  network_->random = Random{seed};
  network_->endpoints.emplace_back();
  set_conditions(conditions);
}

std::unique_ptr<Transport> MemoryNetwork::listen() {
  if (network_->endpoints[0].exists) detail::fail("listen: this network already has a server.");
  return std::make_unique<detail::MemoryTransport>(network_, 0);
}

std::unique_ptr<Transport> MemoryNetwork::connect() {
  network_->endpoints.emplace_back();
  return std::make_unique<detail::MemoryTransport>(network_, network_->endpoints.size() - 1);
}

void MemoryNetwork::advance(double seconds) { network_->advance(seconds); }

void MemoryNetwork::set_conditions(NetworkConditions conditions) {
  const auto [loss, duplication, delay, jitter, timeout] = conditions;
  if (!(loss >= 0 && loss <= 1 && duplication >= 0 && duplication <= 1 && delay >= 0 &&
        jitter >= 0 && timeout >= 0)) {
    detail::fail("MemoryNetwork: a chance is from 0 to 1, and a time is not negative.");
  }
  network_->conditions = conditions;
}

void MemoryNetwork::cut_off(std::size_t client, bool cut) {
  if (client >= network_->endpoints.size() - 1)
    detail::fail("cut_off: there is no client " + std::to_string(client) + '.');
  network_->endpoints[client + 1].cut = cut;
}

}  // namespace inlay
