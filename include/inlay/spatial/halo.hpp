// What neighbour search must know of a world that is one part of a distributed simulation.
// inlay::mpi sets all of this up, so only another transport has a use for it.
#pragma once

#include <inlay/core/world.hpp>
#include <inlay/spatial/space.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

namespace inlay {
namespace detail {
struct HaloRules;
inline constexpr double infinity = std::numeric_limits<double>::infinity();
}  // namespace detail

namespace distributed {

/// In two dimensions, z is zero.
using Point = std::array<double, 3>;

/// The points from `low` to `high`. The default is all of space.
struct Box {
  Point low{-detail::infinity, -detail::infinity, -detail::infinity};
  Point high{detail::infinity, detail::infinity, detail::infinity};

  friend bool operator==(const Box&, const Box&) = default;
};

/// A transient resource, which says what the world's ghosts cover. With one in the world, a
/// Neighbours throws where it could miss an entity or a value that another process has, and a Grid
/// always throws.
class Halo {
 public:
  /// Ghosts must reach this share of the width further than it, to allow for rounding.
  static constexpr double margin = 1.0 / 256;

  /// Every entity within `width` of `owned` on each axis is in the world, as itself or as a ghost.
  double width = 0;
  Box owned;

  /// The type by which ghosts are chosen. Without one, no search is allowed.
  template <class Position>
  void set_position() {
    position_ = &detail::type_info<Position>;
    add_component<Position>();
  }

  /// Says that a ghost has a T if its original does.
  template <class T>
  void add_component() {
    components_.push_back(&detail::type_info<T>);
  }

  /// Says that the ghosts have just been brought up to date. After a later write to those
  /// components, the ghosts are a step behind the world's own entities.
  void mark_current(const World& world);

 private:
  friend struct detail::HaloRules;

  const detail::TypeInfo* position_ = nullptr;
  std::vector<const detail::TypeInfo*> components_;
  /// The world's change version at the last mark_current.
  std::uint64_t version_ = 0;
  bool has_ghosts_ = false;
};

}  // namespace distributed

namespace detail {

/// A position's coordinates, as Neighbours reads them.
template <class Position>
distributed::Point point_of(const Position& position) {
  const auto own = Coordinates<Position>::of(position);
  return {own[0], own[1], own.size() == 3 ? own.back() : 0};
}

/// A space's bounds, rounded as its coordinates are. An axis with no size is unbounded.
template <class Position>
distributed::Box bounds_of(const Space<Position>& space) {
  distributed::Box box;
  for (std::size_t i = 0; i < space.size.size(); ++i) {
    if (space.size[i] == 0) continue;
    const auto axis = Axis::of<typename Coordinates<Position>::Number>(
        space.origin[i], space.size[i], space.periodic);
    box.low[i] = axis.low;
    box.high[i] = axis.high;
  }
  return box;
}

}  // namespace detail

template <>
struct Traits<distributed::Halo> {
  static constexpr bool transient = true;
};

}  // namespace inlay
