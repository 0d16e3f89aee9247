// One peer's copy of a rollback game, apart from the network: it runs on the entries that it has,
// guesses the rest, and runs again what it guessed wrong.
#pragma once

#include <inlay/history/timeline.hpp>
#include <inlay/net/rollback.hpp>

#include "history/internal/recording.hpp"
#include "net/input_streams.hpp"

namespace inlay::detail {

class Lockstep {
 public:
  /// The world is at `tick`. `before` has each seat's entry of the tick before.
  Lockstep(World& world, const Schema& schema, Step step, const Shape& input, std::uint64_t tick,
           const std::vector<SeatInput>& before, const RollbackOptions& options);
  Lockstep(const Lockstep&) = delete;
  Lockstep& operator=(const Lockstep&) = delete;

  [[nodiscard]] const std::vector<InputStream>& streams() const noexcept { return streams_; }
  [[nodiscard]] std::vector<std::uint64_t> ends() const;

  void push(std::size_t seat, SeatInput input);

  /// Takes those of the entries that come next. False if one is no input, or is too far ahead.
  bool take(const InputsMessage::Range& range);

  [[nodiscard]] std::uint64_t tick() const noexcept { return timeline_.tick() + offset_; }
  /// The latest state that rests on no guess, as of the last `resimulate`.
  [[nodiscard]] std::uint64_t confirmed() const noexcept { return confirmed_; }
  /// The first tick for which some entry is missing.
  [[nodiscard]] std::uint64_t first_missing() const noexcept;
  /// The earliest state that is kept.
  [[nodiscard]] std::uint64_t oldest() const noexcept { return oldest_; }
  /// The memory that the states take.
  [[nodiscard]] std::size_t state_bytes() const noexcept { return timeline_.bytes(); }
  [[nodiscard]] std::uint64_t reruns() const noexcept { return reruns_; }

  void run_tick();

  /// Runs again what was guessed wrong, and records what is now confirmed.
  Result<void> resimulate();

  /// Each is for a tick up to `tick` whose hash, or state, has not been forgotten.
  [[nodiscard]] std::uint64_t hash_at(std::uint64_t tick) const {
    return hashes_[static_cast<std::size_t>(tick - first_hash_)];
  }
  [[nodiscard]] const Snapshot& state_at(std::uint64_t tick) const {
    return timeline_.snapshot(tick - offset_);
  }

  /// Each is at most `confirmed`.
  void forget_states_before(std::uint64_t tick) noexcept;
  void forget_hashes_before(std::uint64_t tick) noexcept;
  void forget_inputs_before(std::uint64_t tick) noexcept;

  /// Goes back to the confirmed state, and ends the recording.
  Result<void> finish();

 private:
  [[nodiscard]] Inputs inputs_for(std::uint64_t tick) const;
  [[nodiscard]] World world_at(std::uint64_t tick) const;
  bool decode(const std::string& bytes, void* value) const;

  const Shape& input_;
  Step step_;
  Hasher hasher_;
  Timeline timeline_;
  /// From the timeline's ticks to the session's.
  std::uint64_t offset_;
  std::vector<InputStream> streams_;
  std::uint64_t confirmed_;
  /// The earliest tick that ran on a wrong guess.
  std::uint64_t first_mispredicted_ = UINT64_MAX;
  std::uint64_t oldest_;
  std::uint64_t first_hash_;
  std::deque<std::uint64_t> hashes_;
  std::uint64_t reruns_ = 0;
  std::optional<RecordingWriter> writer_;
};

}  // namespace inlay::detail
