// The inputs of a rollback session, and the message that carries them.
//
// A session has a fixed number of seats. The player in seat `n` has PeerId `n + 1`, and the host is
// in seat 0. Each seat has a stream with one input for every tick, and no gaps. For an empty seat
// the host fills in "nobody", so every peer reads a join or a leave from the stream, at the same
// tick.
#pragma once

#include <deque>

#include "net/wire.hpp"

namespace inlay::detail {

inline constexpr std::size_t most_players = 8;
inline constexpr std::size_t largest_seat_input = 128;
/// How many ticks past a peer's own tick the host may send it inputs.
inline constexpr std::uint64_t longest_lead = 4096;

/// One input, encoded as in a save. Empty if nobody is in the seat.
using SeatInput = std::optional<std::string>;

/// One seat's inputs for the ticks from `first` up to `end`, and for the tick before those.
class InputStream {
 public:
  /// `before` is the input of the tick before `first`.
  InputStream(std::uint64_t first, SeatInput before) : first_(first), inputs_{std::move(before)} {}

  /// The first tick that it lacks.
  [[nodiscard]] std::uint64_t end() const noexcept { return first_ + inputs_.size() - 1; }
  [[nodiscard]] std::uint64_t first() const noexcept { return first_; }

  /// The input of the tick before `tick`. Past the end, it is a prediction: the last known input.
  [[nodiscard]] const SeatInput& before(std::uint64_t tick) const noexcept {
    return inputs_[static_cast<std::size_t>(std::min(tick, end()) - first_)];
  }
  [[nodiscard]] const SeatInput& at(std::uint64_t tick) const noexcept { return before(tick + 1); }

  void push(SeatInput input) { inputs_.push_back(std::move(input)); }

  void forget_before(std::uint64_t tick) noexcept {
    for (; first_ < std::min(tick, end()); ++first_) inputs_.pop_front();
  }

  /// Appends the inputs from tick `from` on, run-length encoded, in about `room` bytes. Returns the
  /// first tick that did not fit.
  std::uint64_t write(std::uint64_t from, std::size_t room, std::string& out) const;

 private:
  std::uint64_t first_;
  std::deque<SeatInput> inputs_;
};

/// What peers send each other in every tick.
struct InputsMessage {
  struct Run {
    std::uint64_t count = 0;
    SeatInput input;
  };
  /// Consecutive inputs of one seat, from tick `first` on.
  struct Range {
    std::size_t seat = 0;
    std::uint64_t first = 0;
    std::vector<Run> runs;
  };

  /// The sender's tick, and how far that is ahead of the latest tick that it has heard from the
  /// receiver.
  std::uint64_t tick = 0;
  std::int64_t lead = 0;
  /// From the host: the receiver's hashes match the host's up to this tick.
  std::uint64_t verified = 0;
  /// By seat: the first tick whose input the sender lacks. This acks the inputs before it.
  std::vector<std::uint64_t> ends;
  std::vector<Range> ranges;

  /// Encodes all but the ranges. Each range follows as its seat and what InputStream::write gives.
  static std::string header(std::uint64_t tick, std::int64_t lead, std::uint64_t verified,
                            std::span<const InputStream> streams);

  /// Reads a message after its first byte. Empty if it is malformed.
  static std::optional<InputsMessage> read(ByteReader& in, std::size_t seats);
};

void put_seat_input(std::string& out, const SeatInput& input);
SeatInput read_seat_input(ByteReader& in);

}  // namespace inlay::detail
