#pragma once

#include <inlay/spatial/detail/axis.hpp>
#include <inlay/spatial/detail/coordinates.hpp>

namespace inlay {

/// A resource: the continuous space that Neighbours<Position> searches. A world without one has a
/// space with no bounds and no reach.
///
///     world.set_resource(
///         inlay::Space<Position>{.reach = 5, .size = {1000, 1000}, .periodic = true});
template <class Position>
struct Space {
  /// The radius of a typical search. Any radius works, but those near this one are fastest. It also
  /// sets the order of results, and so of what they cause: see Neighbours.
  double reach = 0;
  /// The length of each axis, from `origin`. An axis of size zero has no bounds.
  std::array<double, detail::Coordinates<Position>::dimensions> size{};
  /// Whether the axes that have a size wrap around.
  bool periodic = false;
  std::array<double, detail::Coordinates<Position>::dimensions> origin{};

  /// Brings a position inside the space: by wrapping if that is periodic, and else by clamping.
  [[nodiscard]] Position confine(const Position& position) const {
    using Coordinates = detail::Coordinates<Position>;
    auto point = Coordinates::of(position);
    for (std::size_t i = 0; i < point.size(); ++i) {
      const auto axis =
          detail::Axis::of<typename Coordinates::Number>(origin[i], size[i], periodic);
      point[i] = axis.confine(point[i]);
      // As a float, a wrapped coordinate may round up to the far edge.
      if (std::is_same_v<typename Coordinates::Number, float> && axis.periodic &&
          detail::round_to_float(point[i]) == axis.high) {
        point[i] = axis.low;
      }
    }
    return Coordinates::moved(position, point);
  }
};

}  // namespace inlay
