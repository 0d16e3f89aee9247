#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace inlay {

/// A transport never gives one number to two connections, nor zero to any.
using ConnectionId = std::uint64_t;

enum class Delivery : unsigned char {
  /// Once, and in order, unless the connection ends. At most `largest_message` bytes.
  reliable,
  /// It may be lost, late or repeated. At most `largest_datagram` bytes.
  unreliable,
};

inline constexpr std::size_t largest_message = 65'536;
inline constexpr std::size_t largest_datagram = 1'200;

struct TransportEvent {
  enum What : unsigned char {
    connected,
    message,
    /// The other end chose to end it, or would not have it. Trying again is no use.
    closed,
    /// It timed out, or never came about.
    lost,
  };

  What what = message;
  ConnectionId connection = 0;
  /// The message, or the reason for the end.
  std::string bytes = {};
};

struct ConnectionStats {
  /// In seconds.
  double round_trip = 0;
  /// The share of packets lost lately, from 0 to 1.
  double loss = 0;
  /// Totals, with the transport's own overhead as far as it knows that.
  std::uint64_t bytes_sent = 0;
  std::uint64_t bytes_received = 0;
  /// Reliable bytes that the other end has yet to acknowledge.
  std::size_t bytes_waiting = 0;
};

/// Carries messages. A server's has many connections, and a client's has one. Implement it to run
/// over a platform's own sockets. No call may block, and one that names a connection which has
/// ended does nothing.
class Transport {
 public:
  virtual ~Transport() = default;

  /// The next thing that happened, if any.
  virtual std::optional<TransportEvent> poll() = 0;

  virtual void send(ConnectionId connection, std::string_view bytes, Delivery delivery) = 0;

  /// Sends on what has been given to it. It is called once a tick.
  virtual void flush() {}

  /// The other end gets `closed`, with the reason. This end gets no more events for it.
  virtual void close(ConnectionId connection, std::string_view reason) = 0;

  /// For a client whose connection was lost: tries to make a new one. False if it cannot.
  virtual bool reconnect() { return false; }

  [[nodiscard]] virtual ConnectionStats stats(ConnectionId /*connection*/) const { return {}; }

  /// Seconds since any fixed moment, on the clock that its own timeouts follow. With it, a Server,
  /// a Client or a RollbackSession that ticks more than 60 times a second waits as long as it would
  /// at 60. Without it, they only count ticks.
  [[nodiscard]] virtual std::optional<double> clock_seconds() const { return std::nullopt; }
};

}  // namespace inlay
