#pragma once

#include <bitset>

#include "net/leaves.hpp"

namespace inlay::detail {

/// The server's recent ticks from which updates may be missing. The server sends a packet in every
/// tick, and skips a packet number when it holds updates back. So where the numbers have no gap, a
/// value that was not sent did not change.
class PacketGaps {
 public:
  /// Notes a state packet. One that comes out of order stays a gap.
  void add(std::uint64_t packet, std::uint64_t tick) noexcept;

  /// The first tick after `after` in which a value that was sent in tick `sent` may have changed.
  [[nodiscard]] std::uint64_t earliest_change(std::uint64_t after,
                                              std::uint64_t sent) const noexcept;

 private:
  /// An update that was lost longer ago has been sent again, unless the round trip is very long.
  static constexpr std::size_t ticks_kept = 32;

  /// Of the newest packet.
  std::uint64_t packet_ = 0;
  std::uint64_t tick_ = 0;
  /// Bit `i` is for tick `tick_ - i`.
  std::bitset<ticks_kept> incomplete_;
};

/// The recent values of one entity's interpolated component, by the server's tick.
class Samples {
 public:
  /// They may come in any order. Null says that the component was removed, so a value that it gets
  /// later does not start from one that it had before. The game may have drawn up to tick `drawn`.
  void add(std::uint64_t tick, std::shared_ptr<const TemporaryValue> value, const PacketGaps& gaps,
           double drawn);

  /// Overwrites the floating-point numbers in the component's latest value with those at a tick,
  /// which need not be whole.
  void interpolate(std::span<const Leaf> leaves, double tick, void* value) const;

 private:
  struct Sample {
    std::uint64_t tick = 0;
    /// Until this tick, the value before it stands still.
    double start = 0;
    std::shared_ptr<const TemporaryValue> value;
  };

  /// In order.
  std::vector<Sample> samples_;
  std::uint64_t removed_ = 0;
};

}  // namespace inlay::detail
