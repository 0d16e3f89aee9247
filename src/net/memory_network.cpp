#include <inlay/core/error.hpp>
#include <inlay/net/memory_network.hpp>
#include <inlay/schedule/random.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <vector>

namespace inlay {
namespace detail {

/// End 0 is the server's, and each client's is its number plus one.
class Switchboard {
 public:
  explicit Switchboard(std::uint64_t seed) : random_{seed}, ends_(1) {}

  NetworkConditions conditions;

  [[nodiscard]] double now() const noexcept { return now_; }

  std::size_t add_end(bool listens) {
    if (listens && ends_[0].exists) fail("listen: this network already has a server.");
    End& end = listens ? ends_[0] : ends_.emplace_back();
    end.exists = true;
    end.polled = now_;
    return static_cast<std::size_t>(&end - ends_.data());
  }

  void remove_end(std::size_t end) { ends_[end] = {}; }

  void cut_off(std::size_t client, bool cut) {
    if (client >= ends_.size() - 1)
      fail("cut_off: there is no client " + std::to_string(client) + '.');
    ends_[client + 1].cut = cut;
  }

  void dial(std::size_t end) { lines_.emplace(++last_line_, Line{end, now_}); }

  void advance(double seconds) {
    now_ += seconds;
    for (auto at = lines_.begin(); at != lines_.end();) {
      auto& [id, line] = *at;
      const bool attended =
          std::min(ends_[0].polled, ends_[line.client].polled) >= now_ - seconds - 1e-9;
      for (auto& [from, event] : std::exchange(line.held, {})) carry(line, from, std::move(event));
      if (is_whole(line) && attended && line.held.empty()) line.heard = now_;
      const bool lost = now_ - line.heard > conditions.timeout;
      for (const std::size_t end : {std::size_t{0}, line.client}) {
        if (!lost || line.side(end).closed || (end == 0 && !line.answered)) continue;
        std::erase_if(ends_[end].inbox,
                      [&](const auto& entry) { return entry.second.connection == at->first; });
        post(end, now_, {TransportEvent::lost, id, "it timed out"});
      }
      at = lost ? lines_.erase(at) : std::next(at);
    }
  }

  std::optional<TransportEvent> poll(std::size_t end) {
    ends_[end].polled = now_;
    for (auto& [id, line] : lines_) {
      if (line.answered || !is_whole(line)) continue;
      line.answered = true;
      for (const std::size_t from : {line.client, std::size_t{0}})
        carry(line, from, {TransportEvent::connected, id});
    }
    for (auto& inbox = ends_[end].inbox; !inbox.empty() && inbox.begin()->first <= now_ + 1e-9;) {
      TransportEvent event = std::move(inbox.extract(inbox.begin()).mapped());
      const auto line = lines_.find(event.connection);
      if (event.what == TransportEvent::lost) return event;
      if (line == lines_.end() || line->second.side(end).closed) continue;
      line->second.side(end).stats.bytes_received += event.bytes.size();
      if (event.what == TransportEvent::closed) lines_.erase(line);
      return event;
    }
    return std::nullopt;
  }

  void send(std::size_t end, ConnectionId id, std::string_view bytes, Delivery delivery) {
    const bool reliable = delivery == Delivery::reliable;
    if (bytes.size() > (reliable ? largest_message : largest_datagram)) {
      fail("send: a message of " + std::to_string(bytes.size()) + " bytes is too large.");
    }
    Line* const line = find(end, id);
    if (line == nullptr) return;
    line->side(end).stats.bytes_sent += bytes.size();
    if (reliable) return carry(*line, end, {TransportEvent::message, id, std::string(bytes)});
    for (int copies = random_.chance(conditions.duplication) ? 2 : 1; copies > 0; --copies) {
      const bool lost = random_.chance(conditions.loss) || !is_whole(*line);
      double& loss = line->side(end).stats.loss;
      loss += ((lost ? 1 : 0) - loss) / 64;
      if (!lost)
        post(line->other(end), arrival(), {TransportEvent::message, id, std::string(bytes)});
    }
  }

  void close(std::size_t end, ConnectionId id, std::string_view reason) {
    Line* const line = find(end, id);
    if (line == nullptr) return;
    carry(*line, end, {TransportEvent::closed, id, std::string(reason)});
    line->side(end).closed = true;
    if (line->side(line->other(end)).closed) lines_.erase(id);
  }

  ConnectionStats stats(std::size_t end, ConnectionId id) {
    Line* const line = find(end, id);
    if (line == nullptr) return {};
    ConnectionStats stats = line->side(end).stats;
    stats.round_trip = 2 * conditions.delay + conditions.jitter;
    return stats;
  }

 private:
  struct End {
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

  struct Line {
    std::size_t client = 0;
    double heard = 0;
    bool answered = false;
    /// Reliable messages that have yet to get through, each with the end that sent it.
    std::vector<std::pair<std::size_t, TransportEvent>> held = {};
    std::array<Side, 2> sides = {};

    Side& side(std::size_t end) { return sides[end == 0 ? 0 : 1]; }
    [[nodiscard]] std::size_t other(std::size_t end) const { return end == 0 ? client : 0; }
  };

  [[nodiscard]] bool is_whole(const Line& line) const {
    return ends_[0].exists && ends_[line.client].exists && !ends_[line.client].cut;
  }

  Line* find(std::size_t end, ConnectionId id) {
    const auto found = lines_.find(id);
    const bool is_own = found != lines_.end() && (end == 0 || end == found->second.client);
    return is_own && !found->second.side(end).closed ? &found->second : nullptr;
  }

  double arrival() { return now_ + conditions.delay + conditions.jitter * random_.unit(); }

  void post(std::size_t end, double time, TransportEvent event) {
    if (ends_[end].exists) ends_[end].inbox.emplace(time, std::move(event));
  }

  /// Reliably.
  void carry(Line& line, std::size_t from, TransportEvent event) {
    if (!is_whole(line) || conditions.loss >= 1 || !line.held.empty()) {
      line.held.emplace_back(from, std::move(event));
      return;
    }
    double time = arrival();
    while (random_.chance(conditions.loss)) time += 2 * conditions.delay + conditions.jitter;
    double& latest = line.side(from).reliable_at;
    post(line.other(from), latest = std::max(latest, time), std::move(event));
  }

  Random random_;
  double now_ = 0;
  std::vector<End> ends_;
  std::map<ConnectionId, Line> lines_;
  ConnectionId last_line_ = 0;
};

namespace {

class MemoryTransport final : public Transport {
 public:
  MemoryTransport(std::shared_ptr<Switchboard> board, bool listens)
      : board_(std::move(board)), end_(board_->add_end(listens)) {}
  ~MemoryTransport() override { board_->remove_end(end_); }

  std::optional<TransportEvent> poll() override { return board_->poll(end_); }

  void send(ConnectionId connection, std::string_view bytes, Delivery delivery) override {
    board_->send(end_, connection, bytes, delivery);
  }

  void close(ConnectionId connection, std::string_view reason) override {
    board_->close(end_, connection, reason);
  }

  bool reconnect() override {
    if (end_ != 0) board_->dial(end_);
    return end_ != 0;
  }

  [[nodiscard]] ConnectionStats stats(ConnectionId connection) const override {
    return board_->stats(end_, connection);
  }

  [[nodiscard]] std::optional<double> clock_seconds() const override { return board_->now(); }

 private:
  std::shared_ptr<Switchboard> board_;
  std::size_t end_;
};

}  // namespace
}  // namespace detail

MemoryNetwork::MemoryNetwork(NetworkConditions conditions, std::uint64_t seed)
    : board_(std::make_shared<detail::Switchboard>(seed)) {
  set_conditions(conditions);
}

std::unique_ptr<Transport> MemoryNetwork::listen() {
  return std::make_unique<detail::MemoryTransport>(board_, true);
}

std::unique_ptr<Transport> MemoryNetwork::connect() {
  auto transport = std::make_unique<detail::MemoryTransport>(board_, false);
  transport->reconnect();
  return transport;
}

void MemoryNetwork::advance(double seconds) { board_->advance(seconds); }

void MemoryNetwork::set_conditions(NetworkConditions conditions) {
  const auto [loss, duplication, delay, jitter, timeout] = conditions;
  if (!(loss >= 0 && loss <= 1 && duplication >= 0 && duplication <= 1 && delay >= 0 &&
        jitter >= 0 && timeout >= 0)) {
    detail::fail("MemoryNetwork: a chance is from 0 to 1, and a time is not negative.");
  }
  board_->conditions = conditions;
}

void MemoryNetwork::cut_off(std::size_t client, bool cut) { board_->cut_off(client, cut); }

}  // namespace inlay
