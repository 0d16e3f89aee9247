#include "common/canvas.hpp"

#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "common/font.hpp"

namespace demo {
namespace {

constexpr int glyph_advance = glyph_width + 1;

/// Inks the pixels from `inner` to `outer` away from `center`, as strongly as `coverage(distance)`
/// says. It skips the hole, so a thin ring costs only its circumference.
template <class Coverage>
void shade_round(Canvas& canvas, Point center, float inner, float outer, Ink ink,
                 Coverage coverage) {
  const auto half_chord = [](float radius, float dy) {
    return radius > std::abs(dy) ? static_cast<int>(std::sqrt(radius * radius - dy * dy)) : 0;
  };
  const int reach = static_cast<int>(outer);
  const int last_row = std::min(center.y + reach, canvas.height() - 1);
  for (int y = std::max(center.y - reach, 0); y <= last_row; ++y) {
    const auto dy = static_cast<float>(y - center.y);
    const int last = half_chord(outer, dy);
    for (int step = half_chord(inner, dy); step <= last; ++step) {
      const auto dx = static_cast<float>(step);
      const Ink shade(ink.color.faded(coverage(std::sqrt(dx * dx + dy * dy))), ink.blend);
      canvas.plot({center.x + step, y}, shade);
      if (step != 0) canvas.plot({center.x - step, y}, shade);
    }
  }
}

}  // namespace

Canvas::Canvas(int width, int height) : width_(width), height_(height) {
  if (std::min(width, height) < 1 || std::max(width, height) > max_side) {
    throw std::invalid_argument("a canvas cannot be " + std::to_string(width) + " by " +
                                std::to_string(height) + ": each side must be from 1 to " +
                                std::to_string(max_side));
  }
  pixels_.resize(offset({0, height}));
}

Color Canvas::at(Point p) const {
  if (!contains(p)) {
    throw std::out_of_range("pixel " + std::to_string(p.x) + ", " + std::to_string(p.y) +
                            " is outside the canvas");
  }
  const std::uint32_t pixel = pixels_[offset(p)];
  return {static_cast<std::uint8_t>(pixel >> 16), static_cast<std::uint8_t>(pixel >> 8),
          static_cast<std::uint8_t>(pixel)};
}

void Canvas::clear(Color color) { std::ranges::fill(pixels_, pack(color)); }

void Canvas::fill(Rect rect, Ink ink) {
  const int left = std::max(rect.x, 0);
  const int right = std::min(rect.x + rect.width, width_);
  const int bottom = std::min(rect.y + rect.height, height_);
  if (left >= right) return;
  const bool opaque = ink.blend == Blend::over && ink.color.a == 255;
  for (int y = std::max(rect.y, 0); y < bottom; ++y) {
    const std::span row(&pixels_[offset({left, y})], static_cast<std::size_t>(right - left));
    if (opaque) {
      std::ranges::fill(row, pack(ink.color));
    } else {
      for (std::uint32_t& pixel : row) apply(pixel, ink);
    }
  }
}

void Canvas::outline(Rect rect, Ink ink) {
  if (rect.width <= 2 || rect.height <= 2) return fill(rect, ink);
  fill({rect.x, rect.y, rect.width, 1}, ink);
  fill({rect.x, rect.y + rect.height - 1, rect.width, 1}, ink);
  fill({rect.x, rect.y + 1, 1, rect.height - 2}, ink);
  fill({rect.x + rect.width - 1, rect.y + 1, 1, rect.height - 2}, ink);
}

void Canvas::line(Point from, Point to, Ink ink) {
  const int steps = std::max({std::abs(to.x - from.x), std::abs(to.y - from.y), 1});
  const auto between = [steps](int a, int b, int step) {
    return a + static_cast<int>(std::lround(static_cast<double>(b - a) * step / steps));
  };
  plot(from, ink);
  if (from.x == to.x && from.y == to.y) return;
  for (int step = 1; step <= steps; ++step) {
    plot({between(from.x, to.x, step), between(from.y, to.y, step)}, ink);
  }
}

void Canvas::polygon(std::span<const Point> corners, Ink ink) {
  if (corners.empty()) return;
  const auto [top, bottom] = std::ranges::minmax(corners, {}, &Point::y);
  std::vector<int> crossings;
  for (int y = std::max(top.y, 0); y < std::min(bottom.y, height_); ++y) {
    crossings.clear();
    Point from = corners.back();
    for (const Point to : corners) {
      if ((from.y <= y) != (to.y <= y)) {
        const double share = (y + 0.5 - from.y) / (static_cast<double>(to.y) - from.y);
        crossings.push_back(static_cast<int>(std::lround(std::lerp(from.x, to.x, share))));
      }
      from = to;
    }
    std::ranges::sort(crossings);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2)
      fill({crossings[i], y, crossings[i + 1] - crossings[i], 1}, ink);
  }
}

void Canvas::bar(Rect rect, float share, Color color) {
  fill(rect, color.faded(0.25F));
  rect.width =
      share > 0 ? static_cast<int>(static_cast<float>(rect.width) * std::min(share, 1.F)) : 0;
  fill(rect, color);
}

void Canvas::disc(Point center, float radius, Ink ink) {
  const float edge = radius + 0.5F;
  shade_round(*this, center, 0, edge, ink, [edge](float distance) { return edge - distance; });
}

void Canvas::ring(Point center, float radius, float thickness, Ink ink) {
  const float half = thickness / 2 + 0.5F;
  shade_round(*this, center, radius - half, radius + half, ink,
              [=](float distance) { return half - std::abs(distance - radius); });
}

void Canvas::glow(Point center, float radius, Color color) {
  if (radius <= 0) return;
  shade_round(*this, center, 0, radius, light(color), [radius](float distance) {
    const float nearness = 1 - distance / radius;
    return nearness * nearness;
  });
}

void Canvas::text(Point p, std::string_view words, Ink ink, int scale, Align align) {
  if (align == Align::center) p.x -= text_width(words, scale) / 2;
  if (align == Align::right) p.x -= text_width(words, scale);
  for (const char character : words) {
    for (int y = 0; y < glyph_height; ++y) {
      for (int x = 0; x < glyph_width; ++x) {
        if (glyph_covers(character, x, y)) {
          fill({p.x + x * scale, p.y + y * scale, scale, scale}, ink);
        }
      }
    }
    p.x += glyph_advance * scale;
  }
}

int Canvas::text_width(std::string_view words, int scale) {
  return words.empty() ? 0 : (static_cast<int>(words.size()) * glyph_advance - 1) * scale;
}

}  // namespace demo
