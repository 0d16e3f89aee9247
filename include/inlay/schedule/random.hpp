#pragma once

#include <inlay/core/entity.hpp>
#include <inlay/core/global_id.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <type_traits>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {
[[noreturn]] void fail_random(const char* call, const char* rule);
}

/// Random numbers that are the same on every platform, by SplitMix64. `Random{seed}` takes any
/// seed. Keep one as a resource or a component, and it is part of snapshots. Not for secrets.
///
/// Draw once per statement, or inside braces: compilers evaluate arguments in different orders.
/// A call that throws leaves the generator as it was.
struct Random {
  std::uint64_t state = 0;

  /// A generator of its own for one entity in one tick, which leaves this one as it is: how a
  /// parallel loop draws. Give each system that draws for the same entity its own `purpose`.
  [[nodiscard]] constexpr Random stream(Entity entity, std::uint64_t tick,
                                        std::uint64_t purpose = 0) const noexcept {
    return stream(entity.bits(), tick, purpose);
  }

  /// The same for any id, such as a cell's or a row's in your data. An entity's id is its `bits()`.
  template <class = void>  // So that an argument which converts to both types is an Entity.
  [[nodiscard]] constexpr Random stream(std::uint64_t id, std::uint64_t tick,
                                        std::uint64_t purpose = 0) const noexcept {
    const std::uint64_t moment = Random{Random{state}.bits() ^ tick}.bits() ^ purpose;
    return {Random{Random{moment}.bits() ^ id}.bits()};
  }

  /// The same for an entity's GlobalId, which unlike its handle is the same on any number of ranks.
  template <std::same_as<GlobalId> Id>  // So that `stream({}, tick)` stays a null Entity.
  [[nodiscard]] constexpr Random stream(Id id, std::uint64_t tick,
                                        std::uint64_t purpose = 0) const noexcept {
    return {Random{stream(id.high, tick, purpose).state ^ id.low}.bits()};
  }

  /// 64 random bits.
  constexpr std::uint64_t bits() noexcept {
    std::uint64_t word = state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
  }

  // These make it a std::uniform_random_bit_generator. What std::shuffle and the distributions of
  // <random> do with the bits differs between platforms. The parentheses keep windows.h's macros
  // from expanding.
  using result_type = std::uint64_t;
  static constexpr result_type(min)() noexcept { return 0; }
  static constexpr result_type(max)() noexcept { return ~result_type{0}; }
  constexpr result_type operator()() noexcept { return bits(); }

  /// From 0 to `count` - 1, each equally likely. Throws unless `count` is positive.
  template <std::integral T>
  constexpr T below(T count) {
    if (count <= 0) detail::fail_random("below", "the count must be positive");
    return static_cast<T>(up_to(static_cast<std::uint64_t>(count) - 1));
  }

  /// From `low` to `high`, both included. Throws if `low` is the greater.
  template <std::integral T>
  constexpr T between(T low, std::type_identity_t<T> high) {
    if (low > high) detail::fail_random("between", "low must not be above high");
    const auto base = static_cast<std::uint64_t>(low);
    return static_cast<T>(base + up_to(static_cast<std::uint64_t>(high) - base));
  }

  template <std::integral T, std::floating_point Real>
  [[deprecated("this gives an integer, since `low` is one. For a real number, write 0.0 for 0.")]]
  constexpr T between(T low, Real high) {
    return between(low, static_cast<T>(high));
  }

  /// From `low` to `high`, which only rounding can reach.
  template <std::floating_point T>
  constexpr T between(T low, std::type_identity_t<T> high) noexcept {
    return low + (high - low) * unit<T>();
  }

  /// At least 0, and below 1.
  template <std::floating_point T = double>
  constexpr T unit() noexcept {
    if constexpr (std::is_same_v<T, float>) {
      return static_cast<float>(static_cast<std::int32_t>(bits() >> 40)) * 0x1p-24F;
    } else {
      return static_cast<double>(static_cast<std::int64_t>(bits() >> 11)) * 0x1p-53;
    }
  }

  /// True with this probability.
  constexpr bool chance(double probability) noexcept { return unit() < probability; }

  double normal(double mean = 0, double deviation = 1) noexcept;
  double exponential(double mean = 1) noexcept;

  /// How many events occur, if `mean` are expected. It takes constant time on average. Throws
  /// unless `mean` is from 0 to 1e15.
  std::int64_t poisson(double mean);

  /// How many of `trials` succeed, each with this probability. It takes constant time on average.
  /// Throws unless `trials` is from 0 to 1e15, and `probability` from 0 to 1.
  template <std::integral T>
  T binomial(T trials, double probability) {
    return static_cast<T>(successes(static_cast<double>(trials), probability));
  }

  /// Its mean is `shape * scale`. It takes constant time on average. Throws unless both are
  /// positive and finite.
  double gamma(double shape, double scale = 1);

  /// An index into a range of numbers, each as likely as its share of their sum. It takes linear
  /// time. Throws if a weight is negative or NaN, or unless the sum is positive and finite.
  template <class Weights>
  constexpr std::size_t weighted(Weights&& weights) {
    if constexpr (std::forward_iterator<decltype(std::begin(weights))>) {
      return weighted_index(weights);
    } else {
      std::vector<double> copy;  // The range can be read only once.
      for (const auto weight : weights) copy.push_back(static_cast<double>(weight));
      return weighted_index(copy);
    }
  }

  /// For a braced list of one type, as in `weighted({hens, foxes})`.
  template <class T>
  constexpr std::size_t weighted(std::initializer_list<T> weights) {
    return weighted_index(weights);
  }

  /// For a braced list of mixed types, as in `weighted({1, 0.5})`.
  constexpr std::size_t weighted(std::initializer_list<double> weights) {
    return weighted_index(weights);
  }

  /// One element of an array or a vector. Throws if it is empty.
  template <class Items>
  constexpr auto& pick(Items& items) {
    if (std::size(items) == 0) detail::fail_random("pick", "there must be something to pick");
    return items[below(std::size(items))];
  }

  template <class Items>
  constexpr void shuffle(Items&& items) {
    using std::swap;
    for (auto left = std::size(items); left > 1; --left) swap(items[left - 1], items[below(left)]);
  }

  friend constexpr bool operator==(const Random&, const Random&) noexcept = default;

 private:
  std::int64_t successes(double trials, double probability);

  template <class Weights>
  constexpr std::size_t weighted_index(Weights& weights) {
    double total = 0;
    for (const auto& item : weights) {
      const auto weight = static_cast<double>(item);
      if (!(weight >= 0)) detail::fail_random("weighted", "a weight must not be negative or NaN");
      total += weight;
    }
    if (total == 0) detail::fail_random("weighted", "there must be a weight above zero");
    if (total == std::numeric_limits<double>::infinity()) {
      detail::fail_random("weighted", "the weights and their sum must be finite");
    }
    // The last share is exactly 1, so rounding cannot carry the draw past the end.
    const double draw = unit();
    double sum = 0;
    std::size_t index = 0;
    for (const auto& item : weights) {
      sum += static_cast<double>(item);
      if (draw < sum / total) break;
      ++index;
    }
    return index;
  }

  /// Scales a draw, and draws again in the rare case that would favour some results.
  constexpr std::uint64_t up_to(std::uint64_t highest) noexcept {
    constexpr std::uint64_t half = 0xffffffff;
    if (highest < half) {
      const std::uint64_t count = highest + 1;
      std::uint64_t scaled = (bits() >> 32) * count;
      while ((scaled & half) < count && (scaled & half) < (half + 1) % count) {
        scaled = (bits() >> 32) * count;
      }
      return scaled >> 32;
    }
    std::uint64_t mask = highest;
    for (int shift = 1; shift < 64; shift *= 2) mask |= mask >> shift;
    std::uint64_t draw = bits() & mask;
    while (draw > highest) draw = bits() & mask;
    return draw;
  }
};

}  // namespace inlay
