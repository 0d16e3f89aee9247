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
inline constexpr std::size_t largest_entry = 128;
/// How far a stream may run ahead of the slowest.
inline constexpr std::uint64_t longest_lead = 4096;

/// An input as bytes. Empty if nobody is in the seat.
using Entry = std::optional<std::string>;

class InputStream {
 public:
  /// `before` is the entry of the tick before `first`.
  InputStream(std::uint64_t first, Entry before) : first_(first), entries_{std::move(before)} {}

  /// The first tick that it lacks.
  [[nodiscard]] std::uint64_t end() const noexcept { return first_ + entries_.size() - 1; }
  [[nodiscard]] std::uint64_t first() const noexcept { return first_; }

  /// The entry of the tick before this one. Past the end, that is a guess: the last.
  [[nodiscard]] const Entry& before(std::uint64_t tick) const noexcept {
    return entries_[static_cast<std::size_t>(std::min(tick, end()) - first_)];
  }
  [[nodiscard]] const Entry& at(std::uint64_t tick) const noexcept { return before(tick + 1); }

  void push(Entry entry) { entries_.push_back(std::move(entry)); }

  void forget_before(std::uint64_t tick) noexcept {
    for (; first_ < std::min(tick, end()); ++first_) entries_.pop_front();
  }

  /// Appends entries from a tick on, as runs of equal ones, in about `room` bytes. Returns the
  /// first tick that it left out.
  std::uint64_t write(std::uint64_t from, std::size_t room, std::string& out) const;

 private:
  std::uint64_t first_;
  std::deque<Entry> entries_;
};

/// What peers send each other in every tick.
struct InputsMessage {
  struct Run {
    std::uint64_t count = 0;
    Entry entry;
  };
  struct Stretch {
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
  std::vector<Stretch> stretches;

  /// All but the stretches, each of which follows as a seat and what InputStream::write gives.
  [[nodiscard]] std::string head() const;

  /// Reads what follows the first byte.
  static std::optional<InputsMessage> read(ByteReader& in, std::size_t seats);
};

void put_entry(std::string& out, const Entry& entry);
Entry read_entry(ByteReader& in);

}  // namespace inlay::detail
