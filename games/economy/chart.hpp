#pragma once

#include <span>

#include "common/canvas.hpp"
#include "economy/economy.hpp"

namespace economy {

[[nodiscard]] demo::Canvas make_canvas();

/// Draws prices and unemployment over these weeks, of which there is at least one.
void draw_chart(std::span<const Week> weeks, demo::Canvas& canvas);

}  // namespace economy
