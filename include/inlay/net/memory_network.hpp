#pragma once

#include <inlay/net/transport.hpp>

#include <memory>

namespace inlay {

namespace detail {
struct SimulatedNetwork;
}

/// Each is for one direction of each connection. Times are in seconds.
struct NetworkConditions {
  /// The chance that a packet is lost. A reliable one is then sent again, a round trip later.
  double loss = 0;
  /// The chance that an unreliable packet comes twice.
  double duplication = 0;
  double delay = 0;
  /// Each packet takes up to this much longer, which reorders them.
  double jitter = 0;
  /// How long a cut connection, or an end that is not polled, lasts before it is lost.
  double timeout = 5;
};

/// A network inside one process, for tests and for a game that hosts itself. Time passes only in
/// `advance`, so a seed always gives the same run. It and its transports belong to one thread, and
/// may be destroyed in any order.
class MemoryNetwork {
 public:
  explicit MemoryNetwork(NetworkConditions conditions = {}, std::uint64_t seed = 1);

  /// The server's end. Throws if there already is one.
  [[nodiscard]] std::unique_ptr<Transport> listen();

  /// A client's end. Clients are numbered from 0, in the order of these calls.
  [[nodiscard]] std::unique_ptr<Transport> connect();

  void advance(double seconds);

  /// Throws unless the chances are from 0 to 1, and the times are not negative.
  void set_conditions(NetworkConditions conditions);

  /// While a client is cut off, nothing gets through to it or from it.
  void cut_off(std::size_t client, bool cut = true);

 private:
  std::shared_ptr<detail::SimulatedNetwork> network_;
};

}  // namespace inlay
