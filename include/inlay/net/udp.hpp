// The real transport: UDP over IPv4, encrypted and authenticated. docs/network.md says against
// what.
#pragma once

#include <inlay/core/result.hpp>
#include <inlay/net/transport.hpp>

#include <memory>

namespace inlay {

/// Each is 64 hex digits. A server keeps the secret one, and gives clients the public one.
struct KeyPair {
  std::string public_key;
  std::string secret_key;
};

[[nodiscard]] KeyPair make_key_pair();

struct ListenOptions {
  /// "0.0.0.0" takes connections from other machines.
  std::string address = "127.0.0.1";
  /// Zero takes any that is free.
  std::uint16_t port = 0;
  /// Without one, the server makes a new pair each time that it starts.
  std::string secret_key = {};
  /// If it is not empty, a client must give the same. At most 256 bytes.
  std::string token = {};
  /// At most 4,000.
  std::size_t max_connections = 64;
  /// How many seconds of silence lose a connection. Noticing may take twice as long.
  double timeout = 5;
};

struct ConnectOptions {
  /// A name is looked up once, which may block.
  std::string address = "127.0.0.1";
  std::uint16_t port = 0;
  /// If it is not empty, a server with another public key is refused before the token is sent.
  std::string server_key = {};
  std::string token = {};
  double timeout = 5;
};

struct UdpListener {
  std::unique_ptr<Transport> transport;
  std::uint16_t port = 0;
  std::string public_key;
};

/// Fails if the port is in use, or an option makes no sense.
Result<UdpListener> listen_udp(const ListenOptions& options = {});

/// Starts connecting. The transport's events say how that went.
Result<std::unique_ptr<Transport>> connect_udp(const ConnectOptions& options);

}  // namespace inlay
