#include "flock/draw.hpp"

#include <algorithm>
#include <cmath>

#include "flock/flock.hpp"

namespace flock {
namespace {

constexpr int canvas_side = 800;

/// Red, green and blue each peak at a heading, a third of a turn apart.
demo::Color colour_of(Heading heading) {
  const auto channel = [&](double x, double y) {
    return static_cast<std::uint8_t>(
        160 + 95 * std::fmin(std::fmax(heading.x * x + heading.y * y, -1), 1));
  };
  return {channel(1, 0), channel(-0.5, 0.866), channel(-0.5, -0.866)};
}

/// The inspector can give a bird any coordinates, NaN included.
int pixel_at(double coordinate) {
  return static_cast<int>(std::fmin(std::fmax(coordinate, -canvas_side), 2 * canvas_side));
}

}  // namespace

demo::Canvas make_canvas() { return {canvas_side, canvas_side}; }

void draw(const inlay::World& world, demo::Canvas& canvas) {
  const double scale = canvas_side / world.resource<Sky>().size[0];
  const double length = std::fmin(3 * scale, 12);
  // Where many birds share a pixel, each is faint.
  const auto opacity = static_cast<float>(std::fmax(2 * scale, 0.1));
  canvas.clear({12, 16, 28});
  world.each([&](const Position& place, const Heading& heading) {
    const double x = place.x * scale;
    const double y = place.y * scale;
    const demo::Point head{pixel_at(x), pixel_at(y)};
    const demo::Color colour = colour_of(heading).faded(opacity);
    if (length < 2) return canvas.plot(head, demo::light(colour));
    canvas.line(head, {pixel_at(x - length * heading.x), pixel_at(y - length * heading.y)},
                colour.faded(0.6F));
    canvas.disc(head, static_cast<float>(length / 5), colour);
  });
  canvas.text({8, 8},
              std::to_string(world.size()) + " birds, tick " +
                  std::to_string(world.resource<inlay::Time>().tick),
              demo::Color{230, 230, 230}, 2);
}

}  // namespace flock
