#pragma once

#include <cstdint>
#include <span>

#include "common/canvas.hpp"
#include "economy/week.hpp"

namespace economy {

[[nodiscard]] demo::Canvas make_canvas();

/// Draws the main figures over these weeks, of which there is at least one.
void draw_chart(std::span<const Week> weeks, std::uint32_t households, demo::Canvas& canvas);

}  // namespace economy
