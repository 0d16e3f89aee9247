#include "net/table.hpp"

#include "support/bytes.hpp"

namespace table {
namespace {

/// Keeps what a server sends, under the peer number in each connection's welcome.
class Wiretap final : public inlay::Transport {
 public:
  Wiretap(std::unique_ptr<inlay::Transport> inner,
          std::map<inlay::PeerId, std::vector<std::string>>& sent)
      : inner_(std::move(inner)), sent_(sent) {}

  std::optional<inlay::TransportEvent> poll() override { return inner_->poll(); }
  void send(inlay::ConnectionId connection, std::string_view bytes,
            inlay::Delivery delivery) override {
    if (!peers_.contains(connection))
      peers_[connection] = inlay::detail::ByteReader(bytes.substr(1)).varint32();
    sent_[peers_[connection]].emplace_back(bytes);
    inner_->send(connection, bytes, delivery);
  }
  void flush() override { inner_->flush(); }
  void close(inlay::ConnectionId connection, std::string_view reason) override {
    inner_->close(connection, reason);
  }

 private:
  std::unique_ptr<inlay::Transport> inner_;
  std::map<inlay::PeerId, std::vector<std::string>>& sent_;
  std::map<inlay::ConnectionId, inlay::PeerId> peers_;
};

}  // namespace

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema made;
    made.add<Seat, Hand, Holder, Score, Turn, Board, Notes>();
    return made;
  }();
  return types;
}

void Table::open(inlay::ServerOptions options) {
  server.emplace(world, protocol, std::make_unique<Wiretap>(network.listen(), sent),
                 std::move(options));
}

Guest& Table::join() {
  Guest& guest = guests.emplace_back();
  guest.client.emplace(guest.world, protocol, network.connect());
  for (int tick = 0; tick < 200 && !guest.client->connected(); ++tick) run(1);
  return guest;
}

void Table::run(int ticks) {
  for (; ticks > 0; --ticks) {
    network.advance(town::tick_seconds);
    server->receive().apply(world);
    server->send();
    for (Guest& guest : guests) {
      const inlay::Result<void> outcome = guest.client->update();
      guest.outcome = outcome ? "" : outcome.error().what();
    }
  }
}

const std::vector<std::string>& Table::sent_to(const Guest& guest) const {
  return sent.at(guest.client->peer());
}

std::size_t Table::bytes_in(int ticks, const Guest& guest) {
  const std::size_t before = sent_to(guest).size();
  run(ticks);
  std::size_t bytes = 0;
  for (const std::string& message : std::span(sent_to(guest)).subspan(before))
    bytes += message.size();
  return bytes;
}

}  // namespace table
