#include "arena/views.hpp"

#include <algorithm>
#include <numbers>

namespace arena {
namespace {

using demo::Canvas;
using demo::Color;
using demo::light;
using demo::Point;
using kit::Tile;
using kit::TileMap;

constexpr Color white{255, 255, 255};

Color color_of(const TileMap& map, Cell cell) {
  if (map.at(cell) == Tile::wall) return {74, 86, 122};
  if (map.at(cell) == Tile::crate) return {150, 104, 58};
  return (cell.x + cell.y) % 2 == 0 ? Color{24, 27, 42} : Color{28, 32, 48};
}

Color shaded(Color color, int percent) {
  const auto part = [&](std::uint8_t channel) {
    return static_cast<std::uint8_t>(channel * percent / 100);
  };
  return {part(color.r), part(color.g), part(color.b)};
}

Point rounded(float x, float y) {
  return {static_cast<int>(std::lround(x)), static_cast<int>(std::lround(y))};
}

/// Draws an entity at a point, where a tile is `scale` pixels wide.
void draw_figure(const inlay::World& world, Entity entity, Point at, float scale, Canvas& canvas) {
  const Look& look = world.get<Look>(entity);
  const Color own{look.red, look.green, look.blue};
  const float radius = std::clamp(look.radius, 0.F, 4.F) * scale;
  if (world.has<Bullet>(entity)) return canvas.disc(at, radius, light(own));

  const auto tick = static_cast<float>(world.resource<inlay::Time>().tick % 100'000);
  const Hurt* const hurt = world.try_get<Hurt>(entity);
  const Color color = hurt && hurt->ticks % 8 < 5 ? white : own;
  const auto* const actions = world.try_get<kit::Actions>(entity);
  const bool aims = actions && (actions->aim_x != 0 || actions->aim_y != 0);
  const float facing =
      look.outline == Outline::star ? tick / 30
      : !actions                    ? 0
      : aims ? std::atan2(static_cast<float>(actions->aim_y), static_cast<float>(actions->aim_x))
             : std::atan2(static_cast<float>(actions->y), static_cast<float>(actions->x));
  const auto around = [&](float turns, float reach) {
    const float angle = facing + 2 * std::numbers::pi_v<float> * turns;
    return rounded(static_cast<float>(at.x) + reach * std::cos(angle),
                   static_cast<float>(at.y) + reach * std::sin(angle));
  };
  canvas.glow(at, radius * (actions ? 2.2F : 3 + 0.4F * std::sin(tick / 8)), own.faded(0.4F));

  // Each corner, as a share of a turn and of the radius.
  constexpr int corner_counts[] = {16, 4, 3, 12, 12};
  const int count = corner_counts[static_cast<int>(look.outline)];
  std::vector<Point> corners;
  for (int i = 0; i < count; ++i) {
    const bool is_notch = (look.outline == Outline::star && i % 2 == 1) ||
                          (look.outline == Outline::cross && i % 3 == 1);
    const float turns =
        (static_cast<float>(i) +
         (look.outline == Outline::square || look.outline == Outline::cross ? 0.5F : 0)) /
        static_cast<float>(count);
    corners.push_back(around(
        turns, radius * (is_notch ? 0.5F
                                  : 1.1F + 0.06F * std::sin(tick / 5 +
                                                            static_cast<float>(entity.index())))));
  }
  canvas.polygon(corners, color);
  if (actions) canvas.disc(around(0, radius * 0.4F), radius * 0.26F, night);
  if (world.has<kit::Controller>(entity)) canvas.ring(at, radius * 1.5F, 2, white.faded(0.7F));
  if (const Weapon* const weapon = world.try_get<Weapon>(entity); weapon && !actions) {
    canvas.text({at.x, at.y + static_cast<int>(radius) + 6}, weapon->name, own, 1,
                demo::Align::center);
  }
}

class TopView final : public View {
 public:
  void draw(const inlay::World& world, const demo::Particles& sparks, Position focus,
            Canvas& canvas) override {
    const auto& map = world.resource<TileMap>();
    // A map that fits is centred. Any other scrolls, but not past its edges.
    const auto start = [](float wanted, int tiles, int pixels) {
      const float shown = static_cast<float>(pixels) / tile;
      const float spare = static_cast<float>(tiles) - shown;
      return spare <= 0 ? spare / 2 : std::clamp(wanted - shown / 2, 0.F, spare);
    };
    corner_ = {start(focus.x, map.width, canvas.width()),
               start(focus.y, map.height, canvas.height())};
    const auto point = [&](float x, float y) {
      return rounded((x - corner_.x) * tile, (y - corner_.y) * tile);
    };

    canvas.clear(night);
    for (Cell cell; cell.y < map.height; ++cell.y) {
      for (cell.x = 0; cell.x < map.width; ++cell.x) {
        const Point at = point(static_cast<float>(cell.x), static_cast<float>(cell.y));
        canvas.fill({at.x, at.y, tile, tile}, color_of(map, cell));
        if (map.is_solid(cell))
          canvas.outline({at.x, at.y, tile, tile}, shaded(color_of(map, cell), 70));
      }
    }
    for (const Cell gate : map.marked("gate"))
      canvas.ring(point(kit::middle_of(gate).x, kit::middle_of(gate).y), 11, 3, Color{150, 50, 70});
    world.each([&](Entity entity, const Look&, const Position& place) {
      draw_figure(world, entity, point(place.x, place.y), tile, canvas);
    });
    sparks.draw(canvas, point);
  }

  [[nodiscard]] Position place_at(Point point) const override {
    return {corner_.x + static_cast<float>(point.x) / tile,
            corner_.y + static_cast<float>(point.y) / tile};
  }

 private:
  static constexpr int tile = 32;
  Position corner_;
};

/// A camera above and to the south of the focus. Rows are painted from the farthest to the nearest.
class PerspectiveView final : public View {
 public:
  void draw(const inlay::World& world, const demo::Particles& sparks, Position focus,
            Canvas& canvas) override {
    const auto& map = world.resource<TileMap>();
    eye_ = {focus.x, focus.y + 9};
    middle_ = {canvas.width() / 2, canvas.height() / 2};
    const int last_row = std::min(map.height, static_cast<int>(eye_.y) - 1);
    const int first_row = std::max(last_row - 40, 0);

    std::vector<std::vector<Entity>> rows(static_cast<std::size_t>(map.height));
    world.each([&](Entity entity, const Look&, const Position& place) {
      if (map.contains(kit::cell_at(place)))
        rows[static_cast<std::size_t>(kit::cell_at(place).y)].push_back(entity);
    });
    canvas.clear(night);
    for (int y = first_row; y < last_row; ++y) draw_row(map, y, false, canvas);
    for (int y = first_row; y < last_row; ++y) {
      draw_row(map, y, true, canvas);
      for (const Entity entity : rows[static_cast<std::size_t>(y)]) {
        const Position place = world.get<Position>(entity);
        const float scale = focal_length / depth_of(place.y, hover);
        canvas.disc(project(place.x, place.y, 0),
                    0.8F * std::clamp(world.get<Look>(entity).radius, 0.F, 4.F) * scale,
                    night.faded(0.5F));
        draw_figure(world, entity, project(place.x, place.y, hover), scale, canvas);
      }
    }
    sparks.draw(canvas, [&](float x, float y) { return project(x, y, hover); });
  }

  [[nodiscard]] Position place_at(Point point) const override {
    const float across = static_cast<float>(point.x - middle_.x) / focal_length;
    const float down = static_cast<float>(point.y - middle_.y) / focal_length;
    const float depth = (eye_height - hover) / std::max(tilt_sine + down * tilt_cosine, 0.05F);
    return {eye_.x + across * depth, eye_.y - (tilt_cosine - down * tilt_sine) * depth};
  }

 private:
  static constexpr float eye_height = 10;
  static constexpr float hover = 0.45F;
  static constexpr float focal_length = 760;
  static constexpr float tilt_sine = 0.72F;
  static constexpr float tilt_cosine = 0.694F;

  [[nodiscard]] float depth_of(float y, float height) const {
    return std::max((eye_.y - y) * tilt_cosine + (eye_height - height) * tilt_sine, 0.5F);
  }

  [[nodiscard]] Point project(float x, float y, float height) const {
    const float scale = focal_length / depth_of(y, height);
    const float down = (eye_height - height) * tilt_cosine - (eye_.y - y) * tilt_sine;
    return rounded(static_cast<float>(middle_.x) + (x - eye_.x) * scale,
                   static_cast<float>(middle_.y) + down * scale);
  }

  /// The floor, or the blocks. Those nearest the eye come last.
  void draw_row(const TileMap& map, int row, bool blocks, Canvas& canvas) const {
    const auto y = static_cast<float>(row);
    for (int away = 45; away >= 0; --away) {
      for (const int column : {static_cast<int>(eye_.x) - away, static_cast<int>(eye_.x) + away}) {
        const Cell cell{column, row};
        if (!map.contains(cell) || map.is_solid(cell) != blocks) continue;
        const auto x = static_cast<float>(column);
        const float top = !blocks ? 0 : map.at(cell) == Tile::wall ? 1.2F : 0.8F;
        const float side = x > eye_.x ? x : x + 1;
        const auto face = [&](std::array<Point, 4> corners, int percent) {
          canvas.polygon(corners, shaded(color_of(map, cell), percent));
        };
        if (blocks)
          face({project(side, y, 0), project(side, y + 1, 0), project(side, y + 1, top),
                project(side, y, top)},
               50);
        if (blocks)
          face({project(x, y + 1, 0), project(x + 1, y + 1, 0), project(x + 1, y + 1, top),
                project(x, y + 1, top)},
               68);
        face({project(x, y, top), project(x + 1, y, top), project(x + 1, y + 1, top),
              project(x, y + 1, top)},
             blocks ? 100 : 140);
      }
    }
  }

  Position eye_;
  Point middle_{};
};

}  // namespace

std::unique_ptr<View> make_top_view() { return std::make_unique<TopView>(); }
std::unique_ptr<View> make_perspective_view() { return std::make_unique<PerspectiveView>(); }

}  // namespace arena
