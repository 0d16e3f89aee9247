#include "arena/screen.hpp"

#include "common/show.hpp"

namespace arena {
namespace {

using demo::Align;
using demo::Color;
using demo::make_sound;
using demo::Wave;

constexpr Color paper{230, 236, 250};
constexpr Color grey{140, 152, 185};
constexpr Color gold{255, 214, 110};
constexpr Color green{110, 255, 140};
constexpr Color red{255, 90, 80};

const demo::Show& show_of(Happening::What what) {
  static const demo::Show shows[] = {
      {make_sound({{Wave::square, 900, 300, 0.05F, 0.07F}}), 0, {}},
      {make_sound({{Wave::noise, 4000, 2000, 0.03F, 0.1F}}), 2, gold},
      {make_sound({{Wave::square, 180, 70, 0.2F, 0.4F}}), 20, red},
      {make_sound({{Wave::noise, 1600, 200, 0.22F, 0.35F}}), 24, {255, 140, 80}},
      {make_sound({{Wave::sine, 700, 700, 0.06F, 0.4F}, {Wave::sine, 1050, 1400, 0.14F, 0.4F}}), 18,
       green},
      {make_sound({{Wave::noise, 700, 300, 0.15F, 0.3F}}), 16, {190, 130, 70}},
      {make_sound({{Wave::square, 220, 330, 0.2F}, {Wave::square, 330, 440, 0.35F}}), 0, {}}};
  return shows[what];
}

}  // namespace

void Screen::follow_events(demo::Mixer* mixer) {
  particles_.tick();
  announcement_ticks_ = std::max(announcement_ticks_ - 1, 0);
  for (const Happening& happening : happenings_.take()) {
    const demo::Show& show = show_of(happening.what);
    particles_.burst(happening.place.x, happening.place.y, show.sparks, 0.15F, show.color);
    if (happening.what == Happening::wave)
      announce("Wave " + std::to_string(world_.resource<Waves>().number));
    if (mixer) mixer->play(show.sound);
  }
}

void Screen::announce(std::string line) {
  announcement_ = std::move(line);
  announcement_ticks_ = 2 * kit::ticks_per_second;
}

Entity Screen::hero() const {
  Entity found;
  world_.each([&](Entity entity, const Hero&, const Position&, const kit::Controller* person) {
    found = person || !found ? entity : found;
  });
  return found;
}

void Screen::draw_hud() {
  const Waves& waves = world_.resource<Waves>();
  const int middle = canvas_.width() / 2;
  for (const int y : {0, canvas_.height() - 32})
    canvas_.fill({0, y, canvas_.width(), 32}, night.faded(0.85F));
  if (const Health* const health = world_.try_get<Health>(hero())) {
    const float share = health->points / 100;
    canvas_.bar({12, 9, 220, 14}, share, share > 0.3F ? green : red);
  }
  if (const Weapon* const weapon = world_.try_get<Weapon>(hero())) {
    canvas_.text({248, 9},
                 weapon->name + (weapon->ammo >= 0 ? ' ' + std::to_string(weapon->ammo) : ""),
                 paper, 2);
  }
  canvas_.text({middle, 9},
               "wave " + std::to_string(waves.number) + "   " +
                   std::to_string(world_.query<const Bullet>().count()) + " bullets",
               grey, 2, Align::center);
  canvas_.text({canvas_.width() - 12, 9},
               "score " + std::to_string(waves.score) + "   best " +
                   std::to_string(world_.resource<Campaign>().best_score),
               gold, 2, Align::right);
  canvas_.text({middle, canvas_.height() - 24}, help, grey, 2, Align::center);

  const std::string banner = world_.resource<kit::Menu>().paused ? "Paused"
                             : waves.is_over ? "Overrun on wave " + std::to_string(waves.number)
                                             : "";
  if (!banner.empty()) canvas_.fill({0, 340, canvas_.width(), 88}, night.faded(0.8F));
  canvas_.text({middle, 364}, banner, gold, 5, Align::center);
  canvas_.text({middle, 90}, announcement_,
               paper.faded(static_cast<float>(announcement_ticks_) / 30), 4, Align::center);
}

const demo::Canvas& Screen::draw() {
  if (!world_.resource<kit::TileMap>().is_valid()) return canvas_;
  if (const Entity own = hero()) focus_ = world_.get<Position>(own);
  view_->draw(world_, particles_, focus_, canvas_);
  draw_hud();
  return canvas_;
}

}  // namespace arena
