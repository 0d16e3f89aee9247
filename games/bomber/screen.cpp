#include "bomber/screen.hpp"

#include <algorithm>

#include "common/show.hpp"

namespace bomber {
namespace {

using demo::Align;
using demo::Color;
using demo::light;
using demo::make_sound;
using demo::Point;
using demo::Rect;
using demo::Wave;
using kit::Tile;

constexpr int top_bar = 72;
constexpr int foot = 78;

constexpr Color ink{18, 20, 30};
constexpr Color paper{240, 242, 250};
constexpr Color stone{112, 120, 142};
constexpr Color wood{186, 128, 66};
constexpr Color fire{255, 130, 30};
constexpr Color gold{255, 224, 110};
constexpr Color violet{190, 100, 255};
constexpr Color sky{120, 220, 255};
constexpr std::array<Color, most_players> suits{
    {{235, 240, 250}, {255, 90, 90}, {90, 150, 255}, {255, 205, 60}}};

const demo::Show& show_of(Happening::What what) {
  static const demo::Show shows[] = {
      {make_sound({{Wave::sine, 200, 110, 0.09F, 0.5F}}), 0, {}},
      {make_sound({{Wave::noise, 1800, 70, 0.55F, 0.7F}}), 30, fire},
      {make_sound({{Wave::noise, 900, 500, 0.1F, 0.2F}}), 14, wood},
      {make_sound({{Wave::square, 660, 660, 0.06F}, {Wave::square, 990, 1320, 0.12F}}), 16, gold},
      {make_sound({{Wave::square, 520, 60, 0.6F, 0.3F}}), 70, paper},
      {make_sound({{Wave::noise, 300, 80, 0.12F, 0.5F}}), 10, stone},
      {make_sound({{Wave::square, 440, 440, 0.1F}, {Wave::square, 880, 880, 0.3F}}), 0, {}},
      {make_sound({{Wave::square, 523, 523, 0.12F},
                   {Wave::square, 659, 659, 0.12F},
                   {Wave::square, 784, 784, 0.4F}}),
       0,
       {}}};
  return shows[what];
}

Color suit_of(int seat) { return suits[static_cast<std::size_t>(seat) % suits.size()]; }

/// With a lit top and a shaded front.
void draw_block(demo::Canvas& canvas, Rect area, Color color) {
  const int edge = std::max(area.height / 8, 1);
  canvas.fill(area, color);
  canvas.fill({area.x, area.y, area.width, edge / 2}, paper.faded(0.35F));
  canvas.fill({area.x, area.y + area.height - edge, area.width, edge}, ink.faded(0.4F));
  canvas.outline(area, ink.faded(0.45F));
}

}  // namespace

void Screen::follow_events(demo::Mixer* mixer) {
  particles_.tick();
  shake_ *= -0.8F;
  for (const Happening& happening : happenings_.take()) {
    const demo::Show& show = show_of(happening.what);
    particles_.burst(happening.place.x, happening.place.y, show.sparks, 0.12F, show.color);
    if (happening.what == Happening::blast) shake_ = 5;
    if (mixer) mixer->play(show.sound);
  }
}

Point Screen::place(float x, float y) const {
  return {corner_.x + static_cast<int>(std::lround(size(x))),
          corner_.y + static_cast<int>(std::lround(size(y)))};
}

Rect Screen::square(Position middle, float tiles) const {
  const Point corner = place(middle.x - tiles / 2, middle.y - tiles / 2);
  return {corner.x, corner.y, static_cast<int>(size(tiles)), static_cast<int>(size(tiles))};
}

float Screen::pulse(float speed) const {
  return std::sin(speed * static_cast<float>(world_.resource<inlay::Time>().tick % 100'000));
}

void Screen::draw_tiles() {
  const auto& map = world_.resource<kit::TileMap>();
  for (Cell cell; cell.y < map.height; ++cell.y) {
    for (cell.x = 0; cell.x < map.width; ++cell.x) {
      const Rect area = square(kit::middle_of(cell), 1);
      if (!map.is_solid(cell)) {
        canvas_.fill(area, (cell.x + cell.y) % 2 == 0 ? Color{52, 122, 78} : Color{46, 112, 72});
        if (map.is_solid(cell + Cell{0, -1}))
          canvas_.fill({area.x, area.y, tile_, tile_ / 6}, ink.faded(0.3F));
        continue;
      }
      draw_block(canvas_, area, map.at(cell) == Tile::wall ? stone : wood);
      if (map.at(cell) == Tile::wall) continue;
      for (const int plank : {1, 2})
        canvas_.fill({area.x, area.y + plank * tile_ * 3 / 10, tile_, 2}, ink.faded(0.35F));
      canvas_.outline(square(kit::middle_of(cell), 0.8F), ink.faded(0.3F));
    }
  }
}

void Screen::draw_power_up(Gift gift, Position at) {
  at.y += 0.04F * pulse(0.1F);
  const Point middle = place(at.x, at.y);
  const auto shape = [&](std::initializer_list<Position> corners, Color color) {
    std::vector<Point> points;
    for (const Position corner : corners) points.push_back(place(at.x + corner.x, at.y + corner.y));
    canvas_.polygon(points, color);
  };
  draw_block(canvas_, square(at, 0.74F),
             gift == Gift::curse ? Color{70, 30, 100} : Color{40, 90, 170});
  switch (gift) {
    case Gift::bomb:
      canvas_.disc(middle, size(0.23F), ink);
      canvas_.glow(place(at.x + 0.16F, at.y - 0.2F), size(0.18F), gold);
      break;
    case Gift::power:
      shape({{0, -0.3F},
             {0.22F, 0.08F},
             {0.1F, 0.24F},
             {-0.1F, 0.24F},
             {-0.22F, 0.08F},
             {-0.14F, -0.12F},
             {-0.06F, -0.02F}},
            fire);
      break;
    case Gift::speed:
      shape({{0.12F, -0.3F},
             {0.03F, -0.06F},
             {0.2F, -0.06F},
             {-0.12F, 0.28F},
             {-0.03F, 0.04F},
             {-0.2F, 0.04F}},
            gold);
      break;
    case Gift::remote:
      canvas_.fill(square({at.x, at.y + 0.08F}, 0.34F), paper);
      canvas_.line(middle, place(at.x + 0.1F, at.y - 0.3F), paper);
      canvas_.disc(place(at.x, at.y + 0.08F), size(0.09F), suits[1]);
      break;
    case Gift::shield:
      shape({{-0.22F, -0.22F}, {0.22F, -0.22F}, {0.2F, 0.08F}, {0, 0.27F}, {-0.2F, 0.08F}}, sky);
      break;
    case Gift::curse:
      canvas_.text(place(at.x, at.y - 0.24F), "?", violet, std::max(tile_ / 16, 1), Align::center);
      break;
  }
}

void Screen::draw_things() {
  world_.each([&](const PowerUp& item, const Position& at) { draw_power_up(item.gift, at); });
  world_.each([&](const Rubble& rubble, const Position& at) {
    canvas_.fill(square(at, 1), fire.faded(1 - static_cast<float>(rubble.ticks) / 40));
  });
  world_.each([&](const Bomb&, const Position& at, const Fuse* fuse) {
    const bool is_close = fuse && fuse->ticks < 45;
    canvas_.disc(place(at.x, at.y + 0.12F), size(0.34F), ink.faded(0.3F));
    canvas_.disc(place(at.x, at.y), size(0.35F + 0.03F * pulse(is_close ? 0.6F : 0.2F)),
                 is_close && pulse(0.6F) > 0 ? Color{170, 40, 40} : ink);
    canvas_.disc(place(at.x - 0.12F, at.y - 0.12F), size(0.08F), paper.faded(0.6F));
    canvas_.glow(place(at.x + 0.2F, at.y - 0.34F), size(0.22F + 0.05F * pulse(0.9F)),
                 fuse ? gold : suits[1]);
  });
  for (const auto& [color, width] :
       {std::pair(Color{230, 70, 20}, 1.F), {fire, 0.8F}, {gold, 0.5F}}) {
    world_.each([&, tint = color, share = width](const Flame&, const Position& at,
                                                 const kit::Lifetime& life) {
      const float strength =
          std::min(static_cast<float>(life.ticks) / 10, 1.F) + 0.06F * pulse(0.8F + at.x + at.y);
      canvas_.disc(place(at.x, at.y), size(0.66F * share * strength), tint);
    });
  }
}

void Screen::draw_player(Entity player, int seat, Position feet, kit::Velocity velocity) {
  const bool is_walking =
      world_.resource<Match>().phase == Phase::playing && (velocity.x != 0 || velocity.y != 0);
  const float stride = is_walking ? 0.08F * pulse(0.45F) : 0;
  const Color suit = suit_of(seat);
  const auto blob = [&](float x, float y, float radius, Color color) {
    canvas_.disc(place(feet.x + x, feet.y + y), size(radius), color);
  };
  blob(0, 0.2F, 0.32F, ink.faded(0.3F));
  for (const float side : {-1.F, 1.F}) blob(0.17F * side, 0.32F + side * stride, 0.12F, ink);
  blob(0, 0.12F, 0.27F, suit);
  blob(0, -0.18F, 0.36F, ink);
  blob(0, -0.18F, 0.32F, suit);
  blob(0, -0.56F - stride, 0.08F, fire);
  blob(velocity.x, -0.16F + velocity.y, 0.21F, Color{255, 214, 170});
  for (const float side : {-0.08F, 0.08F})
    blob(side + 1.6F * velocity.x, -0.18F + 1.4F * velocity.y, 0.04F, ink);
  if (const auto* const shield = world_.try_get<Shielded>(player);
      shield && (shield->ticks > 90 || pulse(0.7F) > 0)) {
    canvas_.ring(place(feet.x, feet.y - 0.08F), size(0.6F), 3, light(sky));
  }
  if (world_.has<Cursed>(player))
    canvas_.glow(place(feet.x, feet.y), size(0.9F + 0.1F * pulse(0.3F)), violet);
}

void Screen::draw_scores() {
  const Match& match = world_.resource<Match>();
  for (int seat = 0; seat < most_players; ++seat) {
    const auto i = static_cast<std::size_t>(seat);
    if (match.seats[i] == Seat::empty) continue;
    const int left = 24 + 205 * seat + (seat >= 2 ? 190 : 0);
    canvas_.text({left, 14},
                 (match.seats[i] == Seat::bot ? "Bot " : "P") + std::to_string(seat + 1),
                 suit_of(seat), 2);
    for (int win = 0; win < match.wins_needed; ++win)
      canvas_.disc({left + 76 + 14 * win, 21}, 5, win < match.wins[i] ? gold : stone.faded(0.4F));
    world_.each([&](const Bomber& bomber) {
      if (bomber.seat != seat) return;
      canvas_.text({left, 44},
                   "bombs " + std::to_string(bomber.bombs) + "  power " +
                       std::to_string(bomber.power) + (bomber.has_remote ? "  remote" : ""),
                   paper.faded(0.8F));
    });
  }
  const int left =
      match.phase == Phase::playing ? sudden_death_tick - match.ticks : sudden_death_tick;
  canvas_.text({canvas_.width() / 2, 12}, "Round " + std::to_string(match.round), stone, 2,
               Align::center);
  canvas_.text({canvas_.width() / 2, 38}, left > 0 ? std::to_string((left + 59) / 60) : "Hurry!",
               left > 600 ? paper : fire, 3, Align::center);
  int y = canvas_.height() - foot + 6;
  for (const std::string& line : help)
    canvas_.text({canvas_.width() / 2, std::exchange(y, y + (help.size() > 3 ? 14 : 24))}, line,
                 stone, help.size() > 3 ? 1 : 2, Align::center);
}

void Screen::draw_banner() {
  const Match& match = world_.resource<Match>();
  const std::string winner = "Player " + std::to_string(match.winner + 1);
  std::string text = notice;
  if (text.empty() && world_.resource<kit::Menu>().paused) text = "Paused";
  if (text.empty() && match.phase == Phase::countdown)
    text = std::to_string(3 - 3 * match.ticks / countdown_ticks);
  if (text.empty() && match.phase == Phase::round_over)
    text = match.winner < 0 ? "A draw" : winner + " takes the round";
  if (text.empty() && match.phase == Phase::match_over) text = winner + " wins the match!";
  if (text.empty()) return;
  canvas_.fill({0, 350, canvas_.width(), 90}, ink.faded(0.8F));
  canvas_.text({canvas_.width() / 2, 376}, text, gold, 5, Align::center);
}

const demo::Canvas& Screen::draw() {
  const auto& map = world_.resource<kit::TileMap>();
  if (!map.is_valid()) return canvas_;
  tile_ = std::min(canvas_.width() / map.width, (canvas_.height() - top_bar - foot) / map.height);
  corner_ = {(canvas_.width() - tile_ * map.width) / 2 + static_cast<int>(shake_),
             (canvas_.height() + top_bar - foot - tile_ * map.height) / 2};
  canvas_.clear(ink);
  draw_tiles();
  draw_things();
  world_.each([&](Entity player, const Bomber& bomber, const Position& feet,
                  const kit::Velocity* velocity) {
    draw_player(player, bomber.seat, feet, velocity ? *velocity : kit::Velocity{});
  });
  particles_.draw(canvas_, [&](float x, float y) { return place(x, y); });
  draw_scores();
  draw_banner();
  return canvas_;
}

}  // namespace bomber
