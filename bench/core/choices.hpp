#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

// Every random choice is made here, from a fixed seed and outside the timed code.

namespace bench {

using Indices = std::vector<std::uint32_t>;

/// `count` different indices below `size`, in random order. With the same seed, a larger count
/// starts with the same indices.
Indices pick(std::size_t count, std::size_t size, std::uint64_t seed = 1);

/// Flags for `size` entities, of which a random `count` are set.
std::vector<bool> pick_flags(std::size_t count, std::size_t size);

/// The elements of `all` at `indices`.
template <class T>
std::vector<T> gather(const std::vector<T>& all, const Indices& indices) {
  std::vector<T> chosen;
  chosen.reserve(indices.size());
  for (const std::uint32_t index : indices) chosen.push_back(all[index]);
  return chosen;
}

/// Who does what in one tick of the frame.
struct TickPlan {
  Indices looked_up, gaining, losing, dying;
};

/// Plans the frame's ticks. An index names a seat, which a replacement takes over from the dead.
class FrameScript {
 public:
  explicit FrameScript(std::size_t size);

  bool has_status(std::size_t seat) const { return has_status_[seat]; }
  TickPlan next_tick();

 private:
  Indices draw_percent(std::size_t percent);

  std::uint64_t random_ = 2;
  Indices seats_;
  std::vector<bool> has_status_;
};

}  // namespace bench
