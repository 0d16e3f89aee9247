#pragma once

#include <inlay/core.hpp>

#include "common/canvas.hpp"

namespace flock {

[[nodiscard]] demo::Canvas make_canvas();

/// Paints the whole sky, with each bird in the colour of its heading.
void draw(const inlay::World& world, demo::Canvas& canvas);

}  // namespace flock
