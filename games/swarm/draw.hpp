#pragma once

#include <inlay/schedule.hpp>
#include <optional>

#include "common/canvas.hpp"

namespace swarm {

/// What the screen shows that is no part of the game's state.
struct Overlay {
  /// Left out when nobody is watching, so that a seed always gives the same picture.
  std::optional<double> tick_milliseconds;
  bool paused = false;
  bool rewinding = false;
  bool replaying = false;
};

/// A canvas the size of the arena.
[[nodiscard]] demo::Canvas make_canvas();

/// Systems that paint a const world onto `canvas`. Both arguments must outlive them.
[[nodiscard]] inlay::Schedule make_drawing(const Overlay& overlay, demo::Canvas& canvas);

}  // namespace swarm
