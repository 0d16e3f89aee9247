// The searches that a world with a Halo refuses, because they could give another answer than the
// whole simulation in one world would.
#pragma once

#include <inlay/core/detail/loop.hpp>
#include <inlay/spatial/halo.hpp>

#include <span>
#include <string>

namespace inlay::detail {

/// The default allows every search.
struct HaloRules {
  /// Those of the loop's world. Throws unless its ghosts have all that the loop's terms ask about,
  /// and are as recent as the matches.
  static HaloRules for_search(const TypeInfo& position, const LoopState& loop);

  /// Empty if the ghosts cover all that is within `reach` of a wrapped centre, on each axis.
  [[nodiscard]] std::string why_uncovered(std::span<const double> centre,
                                          std::span<const double> reach,
                                          std::span<const double> periods) const;

  /// Corners that were worked out as a position plus and minus the halo may have been rounded.
  [[nodiscard]] double forgive_rounding(double reach) const noexcept {
    return reach > width && reach <= widest() ? width : reach;
  }

  /// Whether the world is distributed.
  bool applies = false;
  double width = infinity;
  /// No coordinate in it is too large to search around.
  distributed::Box owned{{-largest_coordinate, -largest_coordinate, -largest_coordinate},
                         {largest_coordinate, largest_coordinate, largest_coordinate}};

 private:
  [[nodiscard]] double widest() const noexcept {
    return width * (1 + distributed::Halo::margin / 4);
  }
  static void check_terms(const distributed::Halo& halo, const TypeInfo& position,
                          const LoopState& loop);
};

}  // namespace inlay::detail
