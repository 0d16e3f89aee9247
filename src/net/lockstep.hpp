// The simulation side of a rollback session, which knows nothing of the network. Host and joiner
// each have one.
//
// It holds every seat's input stream and a Timeline, which keeps a snapshot of each recent tick.
// `run_tick` does not wait for a missing input, but predicts that the player repeated the last one.
// When the real input arrives and differs, `push` notes the tick. `resimulate` then restores the
// snapshot of the earliest such tick, and runs the ticks since then again.
//
// A tick is confirmed once every input before it is known and has been run. A confirmed state is
// the same on all peers unless they have a desync, so only confirmed ticks have their hashes
// compared, and are recorded.
//
//     oldest() <= confirmed() <= tick()
//     confirmed() <= first_missing()
#pragma once

#include <inlay/history/timeline.hpp>
#include <inlay/net/rollback.hpp>

#include "history/internal/recording.hpp"
#include "net/input_streams.hpp"

namespace inlay::detail {

/// A scratch world that holds the state.
World world_from(const Snapshot& state);

class Lockstep {
 public:
  /// The world is at `tick`. `before` has each seat's input of the tick before.
  Lockstep(World& world, const Schema& schema, Step step, const Shape& input, std::uint64_t tick,
           const std::vector<SeatInput>& before, const RollbackOptions& options);
  Lockstep(const Lockstep&) = delete;
  Lockstep& operator=(const Lockstep&) = delete;

  [[nodiscard]] const std::vector<InputStream>& streams() const noexcept { return streams_; }
  /// The first tick for which a seat has no input yet.
  [[nodiscard]] std::uint64_t end_of(std::size_t seat) const { return streams_[seat].end(); }

  /// Appends a seat's next input.
  void push(std::size_t seat, SeatInput input);

  /// Appends those inputs of a range that come next in its stream. Returns false if one does not
  /// decode, or is too far ahead.
  bool take(const InputsMessage::Range& range);

  /// Whether an input decodes.
  bool is_readable(const std::string& bytes);

  /// If one of those has just failed because a type refused an input: the field and the cause. A
  /// second call returns nothing.
  [[nodiscard]] std::string take_refusal() noexcept { return std::exchange(refusal_, {}); }

  [[nodiscard]] std::uint64_t tick() const noexcept { return timeline_.tick() + offset_; }
  /// The latest tick whose state depends on no prediction, as of the last `resimulate`.
  [[nodiscard]] std::uint64_t confirmed() const noexcept { return confirmed_; }
  /// The first tick for which some seat's input is missing.
  [[nodiscard]] std::uint64_t first_missing() const noexcept;
  /// The earliest tick whose state is kept.
  [[nodiscard]] std::uint64_t oldest() const noexcept { return oldest_; }
  /// The memory that the states take.
  [[nodiscard]] std::size_t state_bytes() const noexcept { return timeline_.bytes(); }
  [[nodiscard]] std::uint64_t reruns() const noexcept { return reruns_; }

  void run_tick() { timeline_.advance(inputs_for(tick())); }

  /// Runs the mispredicted ticks again, and records those that are now confirmed. Fails if the
  /// recording cannot be written.
  Result<void> resimulate();

  /// Each is for a tick up to `tick` whose hash, or state, has not been forgotten.
  [[nodiscard]] std::uint64_t hash_at(std::uint64_t tick) const {
    return hashes_[static_cast<std::size_t>(tick - first_hash_)];
  }
  [[nodiscard]] const Snapshot& state_at(std::uint64_t tick) const {
    return timeline_.snapshot(tick - offset_);
  }

  /// Frees the states, the hashes and the inputs before these ticks. Each is at most `confirmed`.
  void forget_before(std::uint64_t state, std::uint64_t hash, std::uint64_t input) noexcept;

  /// Goes back to the confirmed state, and ends the recording.
  Result<void> finish();

 private:
  [[nodiscard]] Inputs inputs_for(std::uint64_t tick) const;
  Outcome decode(ByteReader& in, void* value) const;

  const Shape& input_;
  Hasher hasher_;
  Timeline timeline_;
  /// Added to one of the timeline's ticks, it gives the session's.
  std::uint64_t offset_;
  std::vector<InputStream> streams_;
  std::uint64_t confirmed_;
  /// The earliest tick that ran on a wrong prediction, if any.
  std::uint64_t first_mispredicted_ = UINT64_MAX;
  std::uint64_t oldest_;
  std::string refusal_;
  /// `hashes_` has the hash of each state from this tick on.
  std::uint64_t first_hash_;
  std::deque<std::uint64_t> hashes_;
  std::uint64_t reruns_ = 0;
  std::optional<RecordingWriter> writer_;
};

}  // namespace inlay::detail
