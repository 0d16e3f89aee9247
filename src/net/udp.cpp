// The UDP transport. ENet provides connections, retransmission and fragmentation, and this file
// adds a key exchange and encryption on top. A connection goes through four steps, its Status: the
// two ends exchange public keys, the client authenticates with its token, data flows, and the end
// that closes it sends its reason.

#include <enet/enet.h>
#include <inlay/net/udp.hpp>

#include <chrono>
#include <deque>

#include "net/cipher.hpp"
#include "net/wire.hpp"
#include "support/sockets.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr std::string_view magic = "inlay udp 1";
constexpr std::size_t longest_token = 256;
/// ENet peers beyond `max_connections`, so that a full server can say that it is full, and
/// unauthenticated connections take no client's place.
constexpr std::size_t spare_peers = 64;
constexpr std::size_t most_bytes_waiting = std::size_t{4} << 20;
/// The most of ENet's events that one poll goes through, if none of them is the caller's concern.
constexpr int most_events_per_poll = 256;
/// The headers of IP, UDP and ENet around each packet.
constexpr std::size_t header_bytes = 40;

/// The first byte of each encrypted message.
enum Content : char { data, token, welcome, disconnect };

std::string_view bytes_of(const CipherKey& key) {
  return {reinterpret_cast<const char*>(key.data()), key.size()};
}

CipherKey key_in(std::string_view bytes) {
  CipherKey key{};
  bytes.copy(reinterpret_cast<char*>(key.data()), key.size());
  return key;
}

struct UdpSettings {
  /// Set for a server.
  std::optional<Keys> static_key;
  /// Set for a client that accepts only this static key.
  std::optional<CipherKey> pinned;
  ENetAddress address{};
  std::string token;
  std::size_t max_connections = 1;
  enet_uint32 timeout_milliseconds = 0;
};

class UdpTransport final : public Transport {
 public:
  UdpTransport(ENetHost* host, UdpSettings settings) noexcept
      : host_(host), settings_(std::move(settings)) {
    host->maximumPacketSize = largest_message + Cipher::overhead + 1;
    // At this limit ENet also refuses the late message that the others wait for. So a client has
    // room for all that a server may leave unacked. A server's peers may send only a little.
    host->maximumWaitingData =
        is_server() ? 16 * largest_message : most_bytes_waiting + 2 * largest_message;
  }

  ~UdpTransport() override {
    enet_host_flush(host_);
    for (const auto& [id, connection] : connections_) {
      // This would make the other end discard a `disconnect` message that it has yet to read.
      if (connection.status != Status::closing) enet_peer_disconnect_now(connection.peer, 0);
    }
    enet_host_destroy(host_);
    enet_deinitialize();
  }

  std::optional<TransportEvent> poll() override {
    for (int turn = 0; turn < most_events_per_poll && ready_.empty(); ++turn) {
      ENetEvent event;
      // It fails on a datagram that is too large, which is then gone.
      const int status = enet_host_service(host_, &event, 0);
      if (status == 0) break;
      if (status > 0) handle(event);
    }
    if (ready_.empty()) return std::nullopt;
    TransportEvent next = std::move(ready_.front());
    ready_.pop_front();
    return next;
  }

  void send(ConnectionId id, std::string_view bytes, Delivery delivery) override {
    require_sendable(bytes, delivery);
    const auto found = connections_.find(id);
    if (found == connections_.end() || found->second.status != Status::open) return;
    if (found->second.stats.bytes_waiting > most_bytes_waiting)
      return drop(id, "it has stopped reading");
    send_encrypted(found->second, data, bytes, delivery);
  }

  void flush() override {
    const enet_uint32 now = enet_time_get();
    for (auto at = connections_.begin(); at != connections_.end();) {
      auto& [id, connection] = *at++;
      if (connection.status == Status::open) {
        ping_if_silent(connection, now);
      } else if (now - connection.since > settings_.timeout_milliseconds) {
        drop(id, "it timed out");
      }
    }
    enet_host_flush(host_);
  }

  void close(ConnectionId id, std::string_view reason) override {
    std::erase_if(ready_, [&](const TransportEvent& event) { return event.connection == id; });
    const auto found = connections_.find(id);
    if (found == connections_.end() || found->second.status == Status::closing) return;
    Connection& connection = found->second;
    if (connection.cipher) send_encrypted(connection, disconnect, reason.substr(0, 1000));
    connection.status = Status::closing;
    connection.since = enet_time_get();
    enet_host_flush(host_);
    enet_peer_disconnect_later(connection.peer, 0);
  }

  bool reconnect() override {
    if (is_server()) return false;
    while (!connections_.empty()) forget(connections_.begin()->first);
    ENetPeer* const peer = enet_host_connect(host_, &settings_.address, 2, 0);
    if (peer != nullptr) add_connection(peer);
    return peer != nullptr;
  }

  [[nodiscard]] ConnectionStats stats(ConnectionId id) const override {
    const auto found = connections_.find(id);
    if (found == connections_.end() || !found->second.cipher) return {};
    ConnectionStats stats = found->second.stats;
    stats.round_trip = found->second.peer->roundTripTime / 1000.0;
    stats.loss = found->second.cipher->loss();
    return stats;
  }

  [[nodiscard]] std::optional<double> clock_seconds() const override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
  }

 private:
  enum class Status : unsigned char { exchanging_keys, authenticating, open, closing };

  struct Connection {
    ConnectionId id = 0;
    ENetPeer* peer = nullptr;
    Status status = Status::exchanging_keys;
    enet_uint32 since = enet_time_get();
    enet_uint32 pinged = 0;
    Keys ephemeral_key;
    std::optional<Cipher> cipher;
    ConnectionStats stats;
  };

  [[nodiscard]] bool is_server() const noexcept { return settings_.static_key.has_value(); }

  /// ENet doubles its wait before each retransmission, and may give up during a wait that began
  /// well inside the timeout. A ping that is answered shows it in time that an outage is over.
  static void ping_if_silent(Connection& connection, enet_uint32 now) {
    if (now - connection.peer->lastReceiveTime < 2 * ENET_PEER_PING_INTERVAL ||
        now - connection.pinged < 100)
      return;
    connection.pinged = now;
    enet_peer_ping(connection.peer);
  }

  Connection& add_connection(ENetPeer* peer) {
    Connection& connection = connections_[++last_id_];
    connection.id = last_id_;
    connection.peer = peer;
    peer->data = &connection;
    // The extra quarter is for the round trips before and after an outage.
    const enet_uint32 timeout = settings_.timeout_milliseconds + settings_.timeout_milliseconds / 4;
    enet_peer_timeout(peer, 0, timeout, timeout);
    return connection;
  }

  /// Resets the ENet peer first, because the callbacks of the packets that ENet frees write to the
  /// connection.
  void forget(ConnectionId id) {
    ENetPeer* const peer = connections_.at(id).peer;
    enet_peer_disconnect_now(peer, 0);
    enet_peer_reset(peer);
    peer->data = nullptr;
    connections_.erase(id);
  }

  /// Ends a connection, and tells the caller. A server is not told of one that never opened.
  void drop(ConnectionId id, std::string reason, TransportEvent::What what = TransportEvent::lost) {
    const Status status = connections_.at(id).status;
    forget(id);
    if (status == Status::open || (status != Status::closing && !is_server())) {
      ready_.push_back({what, id, std::move(reason)});
    }
  }

  static void send_packet(Connection& connection, std::string_view bytes,
                          Delivery delivery = Delivery::reliable) {
    const bool reliable = delivery == Delivery::reliable;
    ENetPacket* const packet = enet_packet_create(
        bytes.data(), bytes.size(),
        reliable ? ENET_PACKET_FLAG_RELIABLE
                 : ENET_PACKET_FLAG_UNSEQUENCED | ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT);
    if (packet == nullptr) return;
    connection.stats.bytes_sent += header_bytes + bytes.size();
    connection.stats.bytes_waiting += header_bytes + bytes.size();
    packet->userData = &connection;
    packet->freeCallback = [](ENetPacket* gone) {
      static_cast<Connection*>(gone->userData)->stats.bytes_waiting -=
          header_bytes + gone->dataLength;
    };
    if (enet_peer_send(connection.peer, reliable ? 0 : 1, packet) != 0) enet_packet_destroy(packet);
  }

  static void send_encrypted(Connection& connection, Content kind, std::string_view bytes,
                             Delivery delivery = Delivery::reliable) {
    send_packet(connection,
                connection.cipher->encrypt(std::string(1, kind).append(bytes), delivery), delivery);
  }

  void handle(const ENetEvent& event) {
    auto* connection = static_cast<Connection*>(event.peer->data);
    const std::unique_ptr<ENetPacket, decltype(&enet_packet_destroy)> packet(
        event.type == ENET_EVENT_TYPE_RECEIVE ? event.packet : nullptr, &enet_packet_destroy);
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
      if (is_server() && connection != nullptr) drop(connection->id, "it timed out");
      if (is_server()) connection = &add_connection(event.peer);
      // ENet would otherwise throw datagrams away whenever the round trip wavers.
      enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                   ENET_PEER_PACKET_THROTTLE_SCALE, 0);
      if (is_server() || connection == nullptr) return;
      connection->ephemeral_key = Keys::make();
      send_packet(*connection,
                  std::string(magic).append(bytes_of(connection->ephemeral_key.public_key)));
    } else if (connection != nullptr && !packet) {
      drop(connection->id,
           connection->status == Status::open ? "it timed out" : "nothing answers there");
    } else if (connection != nullptr && connection->status != Status::closing) {
      connection->stats.bytes_received += header_bytes + packet->dataLength;
      const std::string_view bytes(reinterpret_cast<const char*>(packet->data), packet->dataLength);
      const Delivery delivery = event.channelID == 0 ? Delivery::reliable : Delivery::unreliable;
      if (connection->cipher) return receive_encrypted(*connection, bytes, delivery);
      if (delivery == Delivery::reliable) receive_keys(*connection, bytes);
    }
  }

  /// A server receives the client's ephemeral key. A client receives the server's static key, and
  /// then its ephemeral one.
  void receive_keys(Connection& connection, std::string_view bytes) {
    const std::size_t keys = is_server() ? 1 : 2;
    if (bytes.starts_with(magic) && bytes.size() == magic.size() + keys * sizeof(CipherKey)) {
      const CipherKey first = key_in(bytes.substr(magic.size()));
      if (settings_.pinned && *settings_.pinned != first) {
        return drop(connection.id,
                    "its key is " + hex_of(first) + ", and not the one that was given",
                    TransportEvent::closed);
      }
      Keys& own = connection.ephemeral_key;
      if (is_server()) own = Keys::make();
      const CipherKey last = key_in(bytes.substr(bytes.size() - sizeof(CipherKey)));
      connection.cipher = is_server() ? Cipher::for_server(*settings_.static_key, own, first)
                                      : Cipher::for_client(own, first, last);
    }
    if (!connection.cipher)
      return drop(connection.id, "it does not speak this transport", TransportEvent::closed);
    connection.status = Status::authenticating;
    connection.ephemeral_key.secret_key = {};
    if (!is_server()) return send_encrypted(connection, token, settings_.token);
    send_packet(connection, std::string(magic)
                                .append(bytes_of(settings_.static_key->public_key))
                                .append(bytes_of(connection.ephemeral_key.public_key)));
  }

  void receive_encrypted(Connection& connection, std::string_view bytes, Delivery delivery) {
    const std::optional<std::string> plaintext = connection.cipher->decrypt(bytes, delivery);
    if (!plaintext || plaintext->empty()) {
      if (delivery == Delivery::reliable) drop(connection.id, "a message was forged or damaged");
      return;
    }
    const char kind = plaintext->front();
    const std::string_view body = std::string_view(*plaintext).substr(1);
    if (kind == disconnect) return drop(connection.id, sanitised(body), TransportEvent::closed);
    if (connection.status == Status::open) {
      if (kind == data)
        ready_.push_back({TransportEvent::message, connection.id, std::string(body)});
      return;
    }
    if (kind != (is_server() ? token : welcome)) return;
    if (is_server()) {
      if (!settings_.token.empty() && !same_secret(body, settings_.token))
        return close(connection.id, "the token is wrong");
      const auto open = std::ranges::count(connections_, Status::open,
                                           [](const auto& entry) { return entry.second.status; });
      if (std::cmp_greater_equal(open, settings_.max_connections))
        return close(connection.id, server_is_full);
      send_encrypted(connection, welcome, {});
    }
    connection.status = Status::open;
    ready_.push_back({TransportEvent::connected, connection.id});
  }

  ENetHost* host_;
  UdpSettings settings_;
  std::map<ConnectionId, Connection> connections_;
  ConnectionId last_id_ = 0;
  std::deque<TransportEvent> ready_;
};

/// `options` is a ListenOptions or a ConnectOptions. On success, ENet stays initialised until the
/// transport is destroyed.
Result<ENetHost*> make_host(const auto& options, UdpSettings& settings) {
  const std::string place = options.address + ':' + std::to_string(options.port);
  if (options.token.size() > longest_token)
    return Error(place + ": a token has at most 256 bytes.");
  if (!(options.timeout >= 0.01 && options.timeout <= 3600))
    return Error(place + ": the timeout is from 0.01 to 3600 seconds.");
  settings.token = options.token;
  settings.timeout_milliseconds = static_cast<enet_uint32>(1000 * options.timeout);
  settings.address.port = options.port;

  if (enet_initialize() != 0) return Error(place + ": the network cannot start.");
  OnExit stop([] { enet_deinitialize(); });
  if (enet_address_set_host(&settings.address, options.address.c_str()) != 0) {
    return Error(place + ": it is not an IPv4 address, or the name of one.");
  }
  ENetHost* const host =
      settings.static_key
          ? enet_host_create(&settings.address, settings.max_connections + spare_peers, 2, 0, 0)
          : enet_host_create(nullptr, 1, 2, 0, 0);
  if (host == nullptr) {
    const std::string why = why_not_bound();
    return Error(place + ": cannot use it: " + why + '.');
  }
  // Room for a burst from one peer, so that it does not crowd out the others' packets.
  for (const auto option : {ENET_SOCKOPT_RCVBUF, ENET_SOCKOPT_SNDBUF})
    enet_socket_set_option(host->socket, option, 4 << 20);
  stop.cancel();
  return host;
}

}  // namespace
}  // namespace detail

using namespace detail;

KeyPair make_key_pair() {
  const Keys keys = Keys::make();
  return {hex_of(keys.public_key), hex_of(keys.secret_key)};
}

Result<UdpListener> listen_udp(const ListenOptions& options) {
  const std::optional<CipherKey> secret = key_from_hex(options.secret_key);
  if (!secret && !options.secret_key.empty()) return Error("the secret key is not 64 hex digits.");
  if (options.max_connections == 0 || options.max_connections > 4000)
    return Error("max_connections is from 1 to 4000.");
  UdpSettings settings;
  settings.static_key = secret ? Keys::from_secret(*secret) : Keys::make();
  settings.max_connections = options.max_connections;
  const Result<ENetHost*> host = make_host(options, settings);
  if (!host) return host.error();
  return UdpListener{std::make_unique<UdpTransport>(*host, settings), (*host)->address.port,
                     hex_of(settings.static_key->public_key)};
}

Result<std::unique_ptr<Transport>> connect_udp(const ConnectOptions& options) {
  UdpSettings settings;
  settings.pinned = key_from_hex(options.server_key);
  if (!settings.pinned && !options.server_key.empty())
    return Error("the server's key is not 64 hex digits.");
  if (options.port == 0) return Error(options.address + ": it needs a port.");
  const Result<ENetHost*> host = make_host(options, settings);
  if (!host) return host.error();
  std::unique_ptr<Transport> transport = std::make_unique<UdpTransport>(*host, std::move(settings));
  transport->reconnect();
  return transport;
}

}  // namespace inlay
