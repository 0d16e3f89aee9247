#pragma once

namespace demo {

inline constexpr int glyph_width = 5;
inline constexpr int glyph_height = 9;  ///< The last two rows hang below the baseline.

/// Whether a character has ink at (x, y), which must lie inside the glyph. Anything but printable
/// ASCII is a box.
[[nodiscard]] bool glyph_covers(char character, int x, int y);

}  // namespace demo
