#include "swarm/draw.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>

#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

using demo::Align;
using demo::Canvas;
using demo::Color;
using demo::light;
using demo::Point;
using demo::Rect;

constexpr Color abyss{3, 4, 10};
constexpr Color ground{14, 19, 34};
constexpr Color grid{20, 27, 47};
constexpr Color rim{58, 78, 122};
constexpr Color wood{122, 84, 46};
constexpr Color gold{255, 208, 100};
constexpr Color mint{110, 255, 170};
constexpr Color blood{255, 60, 60};
constexpr Color white{240, 245, 255};
constexpr Color grey{150, 165, 200};

Color brood_color(std::uint8_t brood) {
  constexpr std::array<Color, 4> colors{
      {{255, 50, 110}, {40, 170, 255}, {255, 120, 30}, {140, 70, 255}}};
  return colors[brood % colors.size()];
}

Point point(Position p) { return {static_cast<int>(p.x), static_cast<int>(p.y)}; }

Rect rect(Position center, Solid solid) {
  const Point corner = point({center.x - solid.half_width, center.y - solid.half_height});
  return {corner.x, corner.y, static_cast<int>(2 * solid.half_width),
          static_cast<int>(2 * solid.half_height)};
}

void draw_island(Canvas& canvas, Rect area) {
  constexpr int tile = 32;
  constexpr int cliff = 14;
  for (int depth = 0; depth < cliff; ++depth) {
    const float share = 0.4F * static_cast<float>(cliff - depth) / cliff;
    canvas.fill({area.x, area.y + area.height + depth, area.width, 1}, rim.faded(share));
  }
  canvas.fill(area, ground);
  for (int x = tile; x < area.width; x += tile) {
    canvas.fill({area.x + x, area.y, 1, area.height}, grid);
  }
  for (int y = area.height % tile / 2; y < area.height; y += tile) {
    canvas.fill({area.x, area.y + y, area.width, 1}, grid);
  }
  canvas.outline(area, rim);
}

void draw_bridge(Canvas& canvas, Rect area) {
  constexpr int plank = 16;
  for (int x = 0; x < area.width; x += plank) {
    const Rect board{area.x + x + 1, area.y, plank - 2, area.height};
    canvas.fill(board, wood.faded(x / plank % 3 == 1 ? 0.6F : 0.75F));
    canvas.outline(board, wood);
  }
  for (const int y : {area.y, area.y + area.height}) {
    canvas.fill({area.x, y - 1, area.width, 2}, gold.faded(0.7F));
  }
}

void draw_ground(const inlay::World& world, Canvas& canvas) {
  canvas.clear(abyss);
  world.each([&](const Sprite& sprite, const Position& center, const Solid& solid) {
    if (sprite.picture == Picture::island) draw_island(canvas, rect(center, solid));
    if (sprite.picture == Picture::bridge) draw_bridge(canvas, rect(center, solid));
  });
}

/// Each baddie is a streak of light. The more there are, the shorter and fainter each one is.
void draw_baddies(const inlay::World& world, Canvas& canvas) {
  constexpr float fade_ticks = 45;
  const std::uint32_t population = world.resource<Swarm>().population;
  const float strength = std::sqrt(14'000 / static_cast<float>(std::max(population, 1U)));
  const int streak = population <= 300'000 ? 3 : 1;
  const bool sparse = population <= 3'000;

  world.each([&](const Baddie& baddie, const Position& p, const Velocity& v, const Lifetime& life) {
    const float fade = std::min(static_cast<float>(life.ticks) / fade_ticks, 1.F);
    const Color color = brood_color(baddie.brood).faded(strength * fade);
    if (sparse) canvas.disc(point(p), 2.5F, light(color));
    for (int step = 0; step < streak; ++step) {
      const float back = static_cast<float>(step) * (sparse ? 1.5F : 0.6F);
      canvas.plot(point({p.x - v.x * back, p.y - v.y * back}), light(color));
    }
  });
}

void draw_shockwaves(const inlay::World& world, Canvas& canvas) {
  world.each([&](const Shockwave& shockwave, const Position& center, const Lifetime& life) {
    const float fade = static_cast<float>(life.ticks) / shockwave_ticks;
    canvas.ring(point(center), shockwave.radius - 6, 14, light(mint.faded(fade / 5)));
    canvas.ring(point(center), shockwave.radius, 2, light(white.faded(fade)));
  });
}

void draw_gem(Canvas& canvas, Point at, std::uint64_t tick) {
  constexpr int size = 13;
  const float pulse = wave(static_cast<float>(tick % ticks_per_second) / ticks_per_second);
  canvas.glow(at, 48 + 8 * pulse, mint.faded(0.6F));
  for (int dy = -size; dy <= size; ++dy) {
    const int half = (size - std::abs(dy)) * 3 / 4;
    canvas.fill({at.x - half, at.y + dy, half, 1}, dy < 0 ? white : mint);
    canvas.fill({at.x, at.y + dy, half + 1, 1}, dy < 0 ? mint : Color{30, 170, 110});
  }
}

void draw_player(Canvas& canvas, Position p, Velocity v, const Player& player) {
  canvas.glow(point(p), 44, white.faded(0.35F));
  canvas.glow(point(p), 80, blood.faded(player.pain * 20));
  canvas.disc(point(p), player_radius + 3, abyss);
  canvas.disc(point(p), player_radius, white);
  for (const float side : {-4.F, 4.F}) {
    canvas.disc(point({p.x + side + v.x * 0.7F, p.y - 1 + v.y * 0.7F}), 2, abyss);
  }
}

void draw_figures(const inlay::World& world, Canvas& canvas) {
  world.each([&](inlay::Entity entity, const Sprite& sprite, const Position& p) {
    switch (sprite.picture) {
      case Picture::post:
        canvas.glow(point(p), 20, gold.faded(0.5F));
        canvas.disc(point(p), 4, gold);
        break;
      case Picture::hive:
        if (const Hive* const hive = world.try_get<Hive>(entity))
          canvas.glow(point(p), 70, brood_color(hive->brood));
        canvas.disc(point(p), 9, abyss);
        canvas.ring(point(p), 9, 2, white);
        break;
      case Picture::gem:
        draw_gem(canvas, point(p), world.resource<inlay::Time>().tick);
        break;
      case Picture::player:
        if (world.has<Velocity, Player>(entity))
          draw_player(canvas, p, world.get<Velocity>(entity), world.get<Player>(entity));
        break;
      case Picture::island:
      case Picture::bridge:
        break;
    }
  });
}

/// Text on a dark plate, which stays readable over the swarm.
void label(Canvas& canvas, Point at, const std::string& words, Color color, int scale,
           Align align) {
  const int width = Canvas::text_width(words, scale);
  if (align != Align::left) at.x -= align == Align::center ? width / 2 : width;
  canvas.fill({at.x - 4 * scale, at.y - 3 * scale, width + 8 * scale, 13 * scale},
              abyss.faded(0.75F));
  canvas.text(at, words, color, scale);
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string describe_tick(const inlay::World& world, const Overlay& overlay) {
  if (!overlay.tick_milliseconds) return "tick " + with_commas(world.resource<inlay::Time>().tick);
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "tick %.2f ms", *overlay.tick_milliseconds);
  return text.data();
}

void draw_health(Canvas& canvas, float health) {
  const Rect frame{canvas.width() / 2 - 120, 14, 240, 18};
  const int filled = static_cast<int>(static_cast<float>(frame.width - 6) * std::max(health, 0.F));
  canvas.fill(frame, abyss.faded(0.75F));
  canvas.outline(frame, grey);
  canvas.fill({frame.x + 3, frame.y + 3, filled, frame.height - 6}, health > 0.35F ? mint : blood);
}

void draw_hud(const inlay::World& world, const Overlay& overlay, Canvas& canvas) {
  const int middle = canvas.width() / 2;
  const Score& score = world.resource<Score>();
  const Player* const player = world.try_get<Player>(world.resource<Swarm>().prey);

  label(canvas, {56, 16}, with_commas(world.size()) + " entities  " + describe_tick(world, overlay),
        white, 2, Align::left);
  label(canvas, {canvas.width() - 56, 16},
        "gems " + with_commas(score.gems) + "  best " + with_commas(score.best) + "  deaths " +
            with_commas(score.deaths),
        white, 2, Align::right);
  draw_health(canvas, player ? player->health : 0);
  label(canvas, {middle, canvas.height() - 26},
        overlay.replaying
            ? "Replay   Left, Right: seek   Comma, full stop: step   P: pause   Esc: quit"
            : "WASD: move   Cross between the lamps to reach the gem   Hold R: rewind   P: pause   "
              "Esc: quit",
        grey, 2, Align::center);

  if (overlay.rewinding) {
    label(canvas, {middle, 330}, "<< Rewind", white, 6, Align::center);
  } else if (overlay.paused) {
    label(canvas, {middle, 330}, "Paused", white, 6, Align::center);
  } else if (!player) {
    const int seconds = (world.resource<Respawn>().ticks + ticks_per_second - 1) / ticks_per_second;
    label(canvas, {middle, 310}, "Swarmed!", blood, 6, Align::center);
    label(canvas, {middle, 390}, "Back in " + std::to_string(seconds), white, 3, Align::center);
  }
}

}  // namespace

Canvas make_canvas() { return {static_cast<int>(arena_width), static_cast<int>(arena_height)}; }

inlay::Schedule make_drawing(const Overlay& overlay, Canvas& canvas) {
  inlay::Schedule drawing({.name = "drawing"});
  const auto add_layer = [&](const char* name, void (*paint)(const inlay::World&, Canvas&)) {
    drawing.add(name, [paint, &canvas](const inlay::World& world) { paint(world, canvas); });
  };
  add_layer("ground", draw_ground);
  add_layer("baddies", draw_baddies);
  add_layer("shockwaves", draw_shockwaves);
  add_layer("figures", draw_figures);
  drawing.add("hud", [&](const inlay::World& world) { draw_hud(world, overlay, canvas); });
  return drawing;
}

}  // namespace swarm
