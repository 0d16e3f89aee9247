#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace bench {

/// One side's run of one scenario at one size, in a process of its own. It keeps the lowest of
/// the samples taken, and a checksum of the work.
class Trial {
 public:
  Trial(std::size_t entities, bool quick) : entities_(entities), quick_(quick) {}

  std::size_t entities() const { return entities_; }

  /// True when only the checksum matters, so that long warm-ups can be cut short.
  bool quick() const { return quick_; }

  /// How many samples to take. Like `passes`, it never depends on a side's speed, because all
  /// sides must do the same work.
  std::size_t samples() const;

  /// The same, for work that takes a large part of a second each time.
  std::size_t long_samples() const { return std::min<std::size_t>(samples(), 3); }

  /// How many passes over the entities make a sample long enough to time.
  std::size_t passes() const;

  /// Runs `work` and adds its time to the current sample. It is never inlined, so that the timed
  /// code is optimised by itself and has its own line in a profile.
  template <class Work>
  [[gnu::noinline]] void time(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    elapsed_ += std::chrono::steady_clock::now() - start;
  }

  /// Ends the current sample, whose figure is its nanoseconds for each of `units`.
  void end_sample(std::size_t units);

  /// Forgets the time of the current sample, after a warm-up.
  void discard_sample() { elapsed_ = {}; }

  /// Adds a sample that is not a time.
  void record(double figure);

  /// Adds one group of values to the checksum. The order of the calls does not matter. A value
  /// must be a whole number of 32-bit words, without padding.
  template <class... Values>
  void check(const Values&... values) {
    std::uint64_t hash = 1;
    (absorb(hash, values), ...);
    checksum_ += hash;
  }

  double best() const { return best_; }
  std::uint64_t checksum() const { return checksum_; }

 private:
  template <class Value>
  static void absorb(std::uint64_t& hash, const Value& value) {
    using Words = std::array<std::uint32_t, sizeof(Value) / 4>;
    for (const std::uint32_t word : std::bit_cast<Words>(value)) {
      hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
      hash ^= hash >> 29U;
    }
  }

  std::size_t entities_;
  bool quick_;
  std::chrono::duration<double, std::nano> elapsed_{};
  double best_ = std::numeric_limits<double>::infinity();
  std::uint64_t checksum_ = 0;
};

/// Stops the compiler from fusing one pass with the next.
inline void end_pass() { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace bench
