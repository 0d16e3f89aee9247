// Birds in a periodic square, which each steer by the neighbours that they see. Times are in ticks.
#pragma once

#include <inlay/inlay.hpp>

namespace flock {

struct Position {
  double x = 0, y = 0;
};

/// Of length 1.
struct Heading {
  double x = 1, y = 0;
};

/// A resource.
struct Rules {
  double speed = 1;
  /// How far a bird sees, and how near another must be for it to veer away.
  double sight = 15, separation = 1;
  /// How hard it steers toward the middle of those that it sees, away from those that are too near,
  /// and the way that they are heading.
  double cohere = 0.03, separate = 0.015, match = 0.05;
};

using Sky = inlay::Space<Position>;

inline constexpr float tick_seconds = 1.F / 60;
/// In one process.
inline constexpr std::uint32_t most_birds = 20'000'000;

struct Settings {
  std::uint32_t birds = 4000;
  std::uint64_t seed = 1;
  /// The sky grows with the flock, so that each bird has this much of it.
  double area_per_bird = 56.25;
  Rules rules{};
};

[[nodiscard]] inlay::Schema make_schema();
/// One that lasts as long as the program.
[[nodiscard]] const inlay::Schema& schema();
/// Throws if the number of birds or their area is out of range.
[[nodiscard]] inlay::World new_flock(const Settings& settings);
/// Sets the resources, and spawns the birds with the numbers from `first` up to `end`. A bird
/// depends on its number alone, so any rank can spawn any of them.
void add_birds(inlay::World& world, const Settings& settings, std::uint64_t first,
               std::uint64_t end);
[[nodiscard]] inlay::Schedule make_rules(std::size_t threads);

}  // namespace flock
