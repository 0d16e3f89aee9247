#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace demo {

struct Color {
  std::uint8_t r = 0, g = 0, b = 0, a = 255;

  /// This colour with its opacity multiplied by `share`, which is clamped to 0..1.
  [[nodiscard]] constexpr Color faded(float share) const {
    return {r, g, b,
            static_cast<std::uint8_t>(static_cast<float>(a) * std::clamp(share, 0.F, 1.F))};
  }

  friend bool operator==(Color, Color) = default;
};

enum class Blend {
  over,  ///< Paint: covers what is there, as far as it is opaque.
  add,   ///< Light: brightens what is there, up to white.
};

/// A colour and how to apply it. A plain `Color` converts to paint.
struct Ink {
  constexpr Ink(Color with, Blend how = Blend::over) : color(with), blend(how) {}
  Color color;
  Blend blend;
};

[[nodiscard]] constexpr Ink light(Color color) { return {color, Blend::add}; }

/// In pixels, from the top left.
struct Point {
  int x, y;
};

struct Rect {
  int x, y, width, height;
};

enum class Align { left, center, right };

/// An opaque picture in memory. Whatever is drawn outside it is clipped.
class Canvas {
 public:
  static constexpr int max_side = 16'384;

  /// Starts black. Throws `std::invalid_argument` unless each side is from 1 to `max_side`.
  Canvas(int width, int height);

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] bool contains(Point p) const {
    return p.x >= 0 && p.x < width_ && p.y >= 0 && p.y < height_;
  }

  /// Row after row, each pixel as 0x00RRGGBB.
  [[nodiscard]] std::span<const std::uint32_t> pixels() const { return pixels_; }
  /// Throws `std::out_of_range` outside the canvas.
  [[nodiscard]] Color at(Point p) const;

  void clear(Color color);
  void plot(Point p, Ink ink) {
    if (contains(p)) apply(pixels_[offset(p)], ink);
  }
  void fill(Rect rect, Ink ink);
  /// The rectangle's own outermost pixels.
  void outline(Rect rect, Ink ink);
  /// Includes both ends.
  void line(Point from, Point to, Ink ink);

  /// The inside of any outline, even one that is not convex.
  void polygon(std::span<const Point> corners, Ink ink);

  /// A gauge, filled from the left by `share`, which is clamped to 0..1.
  void bar(Rect rect, float share, Color color);

  /// Round shapes have smooth edges.
  void disc(Point center, float radius, Ink ink);
  void ring(Point center, float radius, float thickness, Ink ink);
  /// Light that fades from the center to nothing at `radius`.
  void glow(Point center, float radius, Color color);

  /// One line of ASCII with its top at `p.y`, each dot of the font `scale` pixels wide.
  void text(Point p, std::string_view words, Ink ink, int scale = 1, Align align = Align::left);
  [[nodiscard]] static int text_width(std::string_view words, int scale = 1);

 private:
  // Red and blue lie 16 bits apart, so one multiplication scales both.
  static constexpr std::uint32_t red_blue = 0xff00ff;
  static constexpr std::uint32_t green = 0x00ff00;

  static constexpr std::uint32_t pack(Color c) {
    return std::uint32_t{c.r} << 16 | std::uint32_t{c.g} << 8 | c.b;
  }

  /// Multiplies each channel by `weight` / 256.
  static constexpr std::uint32_t scaled(std::uint32_t pixel, std::uint32_t weight) {
    return ((pixel & red_blue) * weight >> 8 & red_blue) | ((pixel & green) * weight >> 8 & green);
  }

  /// Adds the channels that `mask` selects, turning each one's carry into 255.
  static constexpr std::uint32_t saturated_sum(std::uint32_t a, std::uint32_t b,
                                               std::uint32_t mask) {
    const std::uint32_t sum = (a & mask) + (b & mask);
    const std::uint32_t carries = sum & ~mask;
    return (sum | (carries - (carries >> 8))) & mask;
  }

  static void apply(std::uint32_t& pixel, Ink ink) {
    const std::uint32_t weight = ink.color.a + (ink.color.a >> 7U);  // 0..255 becomes 0..256.
    const std::uint32_t source = scaled(pack(ink.color), weight);
    pixel = ink.blend == Blend::over
                ? source + scaled(pixel, 256 - weight)
                : saturated_sum(pixel, source, red_blue) | saturated_sum(pixel, source, green);
  }

  [[nodiscard]] std::size_t offset(Point p) const {
    return static_cast<std::size_t>(p.y) * static_cast<std::size_t>(width_) +
           static_cast<std::size_t>(p.x);
  }

  int width_;
  int height_;
  std::vector<std::uint32_t> pixels_;
};

}  // namespace demo
