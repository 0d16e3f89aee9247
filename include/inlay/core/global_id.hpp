#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>

namespace inlay {

/// A component that names its entity in every process of a simulation, as a handle does in one
/// world. Other components may store it. The default is null.
///
/// Number the first entities yourself, as `GlobalId{sort, number}`, and make a newborn's with
/// `child`. An entity keeps its id for life. `UniqueIndex<GlobalId>` finds an entity by its id.
struct GlobalId {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  /// The id of an entity that this one gives birth to in `tick`. Those born to it in the same tick
  /// need different `number`s. It is a 128-bit hash, so among 10^10 entities the chance that any
  /// two share an id is about 10^-19.
  [[nodiscard]] constexpr GlobalId child(std::uint64_t tick,
                                         std::uint64_t number = 0) const noexcept {
    // Three Feistel rounds, with SplitMix64's finaliser, come before, between and after the inputs.
    GlobalId id = *this;
    for (const std::uint64_t input : {std::uint64_t{0}, tick, number}) {
      id.low ^= input;
      for (int round = 0; round < 3; ++round) {
        std::uint64_t word = id.low + 0x9e3779b97f4a7c15;
        word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
        word = (word ^ word >> 27) * 0x94d049bb133111eb;
        id = {id.low, id.high ^ word ^ word >> 31};
      }
    }
    return id;
  }

  constexpr explicit operator bool() const noexcept { return (high | low) != 0; }

  friend constexpr auto operator<=>(const GlobalId&, const GlobalId&) noexcept = default;
};

/// Both halves in decimal, as in "2:41".
[[nodiscard]] std::string to_string(GlobalId id);
std::ostream& operator<<(std::ostream& out, GlobalId id);

}  // namespace inlay

/// It is the same on every platform of one word size, and spreads neighbouring ids evenly.
template <>
struct std::hash<inlay::GlobalId> {
  std::size_t operator()(inlay::GlobalId id) const noexcept {
    std::uint64_t word = id.high * 0x9e3779b97f4a7c15 + id.low;
    word = (word ^ word >> 32) * 0xbf58476d1ce4e5b9;
    return static_cast<std::size_t>(word ^ word >> 32);
  }
};
