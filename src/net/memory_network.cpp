#include <inlay/core/error.hpp>
#include <inlay/net/memory_network.hpp>
#include <inlay/schedule/random.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace inlay {
namespace detail {

/// Endpoint 0 is the server's, and each client's is its number plus one.
class SimulatedNetwork {
 public:
  explicit SimulatedNetwork(std::uint64_t seed) : random_{seed}, endpoints_(1) {}

  NetworkConditions conditions;

  [[nodiscard]] double now() const noexcept { return now_; }

  std::size_t add_end(bool listens) {
    if (listens && endpoints_[0].exists) fail("listen: this network already has a server.");
    Endpoint& end = listens ? endpoints_[0] : endpoints_.emplace_back();
    end.exists = true;
    end.polled = now_;
    return static_cast<std::size_t>(&end - endpoints_.data());
  }

  void remove_end(std::size_t end) { endpoints_[end] = {}; }

  void cut_off(std::size_t client, bool cut) {
    if (client >= endpoints_.size() - 1)
      fail("cut_off: there is no client " + std::to_string(client) + '.');
    endpoints_[client + 1].cut = cut;
  }

  void connect(std::size_t end) { connections_.emplace(++last_id_, Connection{end, now_}); }

  void advance(double seconds) {
    now_ += seconds;
    for (auto at = connections_.begin(); at != connections_.end();) {
      auto& [id, connection] = *at;
      const bool is_polled = std::min(endpoints_[0].polled, endpoints_[connection.client].polled) >=
                             now_ - seconds - 1e-9;
      for (auto& [from, event] : std::exchange(connection.held, {}))
        send_reliably(connection, from, std::move(event));
      if (is_reachable(connection) && is_polled && connection.held.empty()) connection.heard = now_;
      const bool lost = now_ - connection.heard > conditions.timeout;
      for (const std::size_t end : {std::size_t{0}, connection.client}) {
        if (!lost || connection.side(end).closed || (end == 0 && !connection.accepted)) continue;
        std::erase_if(endpoints_[end].inbox,
                      [&](const auto& entry) { return entry.second.connection == at->first; });
        enqueue(end, now_, {TransportEvent::lost, id, "it timed out"});
      }
      at = lost ? connections_.erase(at) : std::next(at);
    }
  }

  std::optional<TransportEvent> poll(std::size_t end) {
    endpoints_[end].polled = now_;
    for (auto& [id, connection] : connections_) {
      if (connection.accepted || !is_reachable(connection)) continue;
      connection.accepted = true;
      for (const std::size_t from : {connection.client, std::size_t{0}})
        send_reliably(connection, from, {TransportEvent::connected, id});
    }
    for (auto& inbox = endpoints_[end].inbox;
         !inbox.empty() && inbox.begin()->first <= now_ + 1e-9;) {
      TransportEvent event = std::move(inbox.extract(inbox.begin()).mapped());
      const auto connection = connections_.find(event.connection);
      if (event.what == TransportEvent::lost) return event;
      if (connection == connections_.end() || connection->second.side(end).closed) continue;
      connection->second.side(end).stats.bytes_received += event.bytes.size();
      if (event.what == TransportEvent::closed) connections_.erase(connection);
      return event;
    }
    return std::nullopt;
  }

  void send(std::size_t end, ConnectionId id, std::string_view bytes, Delivery delivery) {
    const bool reliable = delivery == Delivery::reliable;
    if (bytes.size() > (reliable ? largest_message : largest_datagram)) {
      fail("send: a message of " + std::to_string(bytes.size()) + " bytes is too large.");
    }
    Connection* const connection = find(end, id);
    if (connection == nullptr) return;
    connection->side(end).stats.bytes_sent += bytes.size();
    if (reliable)
      return send_reliably(*connection, end, {TransportEvent::message, id, std::string(bytes)});
    for (int copies = random_.chance(conditions.duplication) ? 2 : 1; copies > 0; --copies) {
      const bool lost = random_.chance(conditions.loss) || !is_reachable(*connection);
      double& loss = connection->side(end).stats.loss;
      loss += ((lost ? 1 : 0) - loss) / 64;
      if (!lost)
        enqueue(connection->other(end), arrival(),
                {TransportEvent::message, id, std::string(bytes)});
    }
  }

  void close(std::size_t end, ConnectionId id, std::string_view reason) {
    Connection* const connection = find(end, id);
    if (connection == nullptr) return;
    send_reliably(*connection, end, {TransportEvent::closed, id, std::string(reason)});
    connection->side(end).closed = true;
    if (connection->side(connection->other(end)).closed) connections_.erase(id);
  }

  ConnectionStats stats(std::size_t end, ConnectionId id) {
    Connection* const connection = find(end, id);
    if (connection == nullptr) return {};
    ConnectionStats stats = connection->side(end).stats;
    stats.round_trip = 2 * conditions.delay + conditions.jitter;
    return stats;
  }

 private:
  struct Endpoint {
    bool exists = false;
    bool cut = false;
    double polled = 0;
    /// By the time of arrival.
    std::multimap<double, TransportEvent> inbox;
  };

  struct Side {
    bool closed;
    /// When its latest reliable message arrives.
    double reliable_at;
    ConnectionStats stats;
  };

  struct Connection {
    std::size_t client = 0;
    double heard = 0;
    bool accepted = false;
    /// Reliable messages that have yet to get through, each with the end that sent it.
    std::vector<std::pair<std::size_t, TransportEvent>> held = {};
    std::array<Side, 2> sides = {};

    Side& side(std::size_t end) { return sides[end == 0 ? 0 : 1]; }
    [[nodiscard]] std::size_t other(std::size_t end) const { return end == 0 ? client : 0; }
  };

  [[nodiscard]] bool is_reachable(const Connection& connection) const {
    return endpoints_[0].exists && endpoints_[connection.client].exists &&
           !endpoints_[connection.client].cut;
  }

  Connection* find(std::size_t end, ConnectionId id) {
    const auto found = connections_.find(id);
    const bool is_own = found != connections_.end() && (end == 0 || end == found->second.client);
    return is_own && !found->second.side(end).closed ? &found->second : nullptr;
  }

  double arrival() { return now_ + conditions.delay + conditions.jitter * random_.unit(); }

  void enqueue(std::size_t end, double time, TransportEvent event) {
    if (endpoints_[end].exists) endpoints_[end].inbox.emplace(time, std::move(event));
  }

  /// Reliably.
  void send_reliably(Connection& connection, std::size_t from, TransportEvent event) {
    if (!is_reachable(connection) || conditions.loss >= 1 || !connection.held.empty()) {
      connection.held.emplace_back(from, std::move(event));
      return;
    }
    double time = arrival();
    while (random_.chance(conditions.loss)) time += 2 * conditions.delay + conditions.jitter;
    double& latest = connection.side(from).reliable_at;
    enqueue(connection.other(from), latest = std::max(latest, time), std::move(event));
  }

  Random random_;
  double now_ = 0;
  std::vector<Endpoint> endpoints_;
  std::map<ConnectionId, Connection> connections_;
  ConnectionId last_id_ = 0;
};

namespace {

class MemoryTransport final : public Transport {
 public:
  MemoryTransport(std::shared_ptr<SimulatedNetwork> network, bool listens)
      : network_(std::move(network)), end_(network_->add_end(listens)) {}
  ~MemoryTransport() override { network_->remove_end(end_); }

  std::optional<TransportEvent> poll() override { return network_->poll(end_); }

  void send(ConnectionId connection, std::string_view bytes, Delivery delivery) override {
    network_->send(end_, connection, bytes, delivery);
  }

  void close(ConnectionId connection, std::string_view reason) override {
    network_->close(end_, connection, reason);
  }

  bool reconnect() override {
    if (end_ != 0) network_->connect(end_);
    return end_ != 0;
  }

  [[nodiscard]] ConnectionStats stats(ConnectionId connection) const override {
    return network_->stats(end_, connection);
  }

  [[nodiscard]] std::optional<double> clock_seconds() const override { return network_->now(); }

 private:
  std::shared_ptr<SimulatedNetwork> network_;
  std::size_t end_;
};

}  // namespace
}  // namespace detail

MemoryNetwork::MemoryNetwork(NetworkConditions conditions, std::uint64_t seed)
    : network_(std::make_shared<detail::SimulatedNetwork>(seed)) {
  set_conditions(conditions);
}

std::unique_ptr<Transport> MemoryNetwork::listen() {
  return std::make_unique<detail::MemoryTransport>(network_, true);
}

std::unique_ptr<Transport> MemoryNetwork::connect() {
  auto transport = std::make_unique<detail::MemoryTransport>(network_, false);
  transport->reconnect();
  return transport;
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

void MemoryNetwork::cut_off(std::size_t client, bool cut) { network_->cut_off(client, cut); }

}  // namespace inlay
