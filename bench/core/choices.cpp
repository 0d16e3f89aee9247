#include "core/choices.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace bench {
namespace {

/// Steps a linear congruential generator, and scales its high half to below `limit`.
std::size_t random_below(std::uint64_t& state, std::size_t limit) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::size_t>((state >> 32U) * limit >> 32U);
}

Indices in_order(std::size_t size) {
  Indices indices(size);
  std::iota(indices.begin(), indices.end(), 0U);
  return indices;
}

/// Shuffles `count` random elements to the front of `from`, and returns them.
Indices draw(std::size_t count, Indices& from, std::uint64_t& random) {
  for (std::size_t i = 0; i < count; ++i) {
    std::swap(from[i], from[i + random_below(random, from.size() - i)]);
  }
  return {from.begin(), from.begin() + static_cast<std::ptrdiff_t>(count)};
}

}  // namespace

Indices pick(std::size_t count, std::size_t size, std::uint64_t seed) {
  std::uint64_t random = seed;
  Indices all = in_order(size);
  return draw(count, all, random);
}

std::vector<bool> pick_flags(std::size_t count, std::size_t size) {
  std::vector<bool> flags(size);
  for (const std::uint32_t index : pick(count, size)) flags[index] = true;
  return flags;
}

// With 2% switching and 1% reborn without it, the share that has the status settles at 40%.
FrameScript::FrameScript(std::size_t size)
    : seats_(in_order(size)), has_status_(pick_flags(size * 2 / 5, size)) {}

TickPlan FrameScript::next_tick() {
  TickPlan plan;
  plan.looked_up = draw_percent(10);
  for (const std::uint32_t seat : draw_percent(2)) {
    (has_status_[seat] ? plan.losing : plan.gaining).push_back(seat);
    has_status_[seat].flip();
  }
  plan.dying = draw_percent(1);
  for (const std::uint32_t seat : plan.dying) has_status_[seat] = false;
  return plan;
}

Indices FrameScript::draw_percent(std::size_t percent) {
  return draw(seats_.size() * percent / 100, seats_, random_);
}

}  // namespace bench
