// The inputs of a rollback session: for each seat, one entry for every tick, with no gaps. The host
// fills in the entries of an empty seat, which is how all peers learn the same tick for a player's
// coming and going.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "net/wire.hpp"

namespace inlay::detail {

inline constexpr std::size_t most_players = 8;
inline constexpr std::size_t largest_seat_input = 128;
/// How far a stream may run ahead of the slowest.
inline constexpr std::uint64_t longest_lead = 4096;

/// An input as bytes. Empty if nobody is in the seat.
using SeatInput = std::optional<std::string>;

class InputStream {
 public:
  /// `before` is the entry of the tick before `first`.
  InputStream(std::uint64_t first, SeatInput before) : first_(first), inputs_{std::move(before)} {}

  /// The first tick that it lacks.
  [[nodiscard]] std::uint64_t end() const noexcept { return first_ + inputs_.size() - 1; }
  [[nodiscard]] std::uint64_t first() const noexcept { return first_; }

  /// The entry of the tick before this one. Past the end, that is a guess: the last.
  [[nodiscard]] const SeatInput& before(std::uint64_t tick) const noexcept {
    return inputs_[static_cast<std::size_t>(std::min(tick, end()) - first_)];
  }
  [[nodiscard]] const SeatInput& at(std::uint64_t tick) const noexcept { return before(tick + 1); }

  void push(SeatInput input) { inputs_.push_back(std::move(input)); }

  void forget_before(std::uint64_t tick) noexcept {
    for (; first_ < std::min(tick, end()); ++first_) inputs_.pop_front();
  }

  /// Appends entries from a tick on, as runs of equal ones, in about `room` bytes. Returns the
  /// first tick that it left out.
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
  struct Range {
    std::size_t seat = 0;
    std::uint64_t first = 0;
    std::vector<Run> runs;
  };

  /// The sender's, and how far that is ahead of the latest that it has heard from the receiver.
  std::uint64_t tick = 0;
  std::int64_t lead = 0;
  /// From the host: the hashes agree up to here.
  std::uint64_t verified = 0;
  /// By seat: the first tick that the sender lacks.
  std::vector<std::uint64_t> ends;
  std::vector<Range> ranges;

  /// All but the stretches, each of which follows as a seat and what InputStream::write gives.
  [[nodiscard]] std::string header() const;

  /// Reads what follows the first byte.
  static std::optional<InputsMessage> read(ByteReader& in, std::size_t seats);
};

void put_seat_input(std::string& out, const SeatInput& input);
SeatInput read_seat_input(ByteReader& in);

}  // namespace inlay::detail
