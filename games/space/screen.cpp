#include "space/screen.hpp"

#include <cmath>
#include <numbers>

namespace space {
namespace {

using demo::Align;
using demo::Color;
using demo::light;
using demo::Point;

constexpr Color night{4, 6, 16};
constexpr Color rock{104, 96, 100};
constexpr Color steel{170, 190, 220};
constexpr Color green{90, 230, 150};
constexpr Color blue{90, 170, 255};
constexpr Color red{255, 90, 80};
constexpr Color amber{255, 190, 80};

Point around(Point center, float angle, float radius) {
  return {center.x + static_cast<int>(std::lround(radius * std::cos(angle))),
          center.y + static_cast<int>(std::lround(radius * std::sin(angle)))};
}

/// A ring of corners, each `radius(i)` from the centre.
template <class Radius>
std::vector<Point> star(Point center, float angle, int corners, Radius radius) {
  std::vector<Point> points;
  points.reserve(static_cast<std::size_t>(corners));
  for (int i = 0; i < corners; ++i) {
    points.push_back(around(
        center,
        angle + 2 * std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(corners),
        radius(i)));
  }
  return points;
}

}  // namespace

Screen::Screen(inlay::World& world, const inlay::Client* client)
    : world_(world), client_(client), damage_(world) {}

Body Screen::body_of(Entity entity) const {
  if (!client_) return world_.get<Body>(entity);
  if (entity != client_->controlled()) return client_->smoothed<Body>(entity, fraction_);
  const Body body = world_.get<Body>(entity);
  const Velocity* const velocity = world_.try_get<Velocity>(entity);
  if (!velocity) return body;
  return {body.x + fraction_ * velocity->x, body.y + fraction_ * velocity->y,
          body.angle + fraction_ * velocity->spin};
}

Point Screen::place(float x, float y) const {
  return {canvas_.width() / 2 + static_cast<int>(std::lround(x - eye_.x)),
          canvas_.height() / 2 + static_cast<int>(std::lround(y - eye_.y))};
}

void Screen::follow_events(demo::Mixer* mixer) {
  particles_.tick();
  for (const TakeDamage& hit : damage_.take()) {
    const bool is_fatal = !world_.alive(hit.target);
    const Shield* const shield = world_.try_get<Shield>(hit.target);
    particles_.burst(hit.x, hit.y, is_fatal ? 70 : 10, is_fatal ? 7 : 4,
                     shield && shield->points > 0 ? blue : amber);
    if (mixer) mixer->play(is_fatal ? blast_ : thud_, 300 / (300 + distance(eye_, {hit.x, hit.y})));
  }
}

void Screen::draw_stars() {
  canvas_.clear(night);
  inlay::Random random{5};
  for (int i = 0; i < 260; ++i) {
    const float depth = random.between(0.05F, 0.5F);
    const auto wrapped = [&](float eye, int size) {
      return (random.below(size) + 8 * size - static_cast<int>(eye * depth)) % size;
    };
    canvas_.disc({wrapped(eye_.x, canvas_.width()), wrapped(eye_.y, canvas_.height())},
                 0.6F + 2 * depth, light(steel.faded(1.6F * depth)));
  }
  const Point corner = place(-edge, -edge);
  canvas_.outline({corner.x, corner.y, static_cast<int>(2 * edge), static_cast<int>(2 * edge)},
                  red.faded(0.5F));
}

void Screen::draw_thing(Entity entity, const Look& look) {
  const Body body = body_of(entity);
  const Point at = place(body.x, body.y);
  const bool is_hostile = world_.has<Turret>(entity);
  const Dock* const dock = world_.try_get<Dock>(entity);
  if (dock && !is_hostile) canvas_.ring(at, dock->range, 1, green.faded(0.25F));

  if (look.outline == Outline::asteroid) {
    inlay::Random random{static_cast<std::uint64_t>(look.radius * 1000)};
    canvas_.polygon(
        star(at, body.angle, 11, [&](int) { return look.radius * random.between(0.8F, 1.1F); }),
        rock);
    for (const float side : {0.F, 2.3F, 4.1F})
      canvas_.disc(around(at, body.angle + side, look.radius / 2), look.radius / (5 + side),
                   night.faded(0.3F));
  } else if (look.outline == Outline::station) {
    const Color color = is_hostile ? red : steel;
    canvas_.polygon(
        star(at, body.angle, 12, [&](int i) { return i % 2 == 0 ? look.radius : look.radius / 4; }),
        color.faded(0.6F));
    canvas_.ring(at, look.radius - 6, 9, color);
    canvas_.glow(at, 34, is_hostile ? amber : blue);
  } else if (look.outline == Outline::ship) {
    if (const Helm* const helm = world_.try_get<Helm>(entity); helm && helm->thrust > 0)
      canvas_.glow(around(at, body.angle, -16), 20, amber);
    const Point points[] = {around(at, body.angle, 19), around(at, body.angle + 2.5F, 16),
                            around(at, body.angle, -5), around(at, body.angle - 2.5F, 16)};
    canvas_.polygon(points, client_ && entity == client_->controlled() ? green : amber);
  } else {
    canvas_.glow(at, 10, amber);
    canvas_.line(at, around(at, body.angle, -12), Color{255, 255, 220});
  }

  if (const Habitat* const habitat = world_.try_get<Habitat>(entity)) {
    canvas_.disc(at, 20, green.faded(0.6F));
    canvas_.glow(at, 50, green.faded(0.5F));
    canvas_.text({at.x, at.y + 66},
                 habitat->title + ", " + std::to_string(habitat->people) + " people", green, 1,
                 Align::center);
  }
  if (const Shield* const shield = world_.try_get<Shield>(entity); shield && shield->most > 0)
    canvas_.ring(at, look.radius + 11, 2, light(blue.faded(0.6F * shield->points / shield->most)));
  if (const Hull* const hull = world_.try_get<Hull>(entity); hull && hull->points < hull->most) {
    canvas_.bar({at.x - 20, at.y - static_cast<int>(look.radius) - 22, 40, 4},
                hull->points / hull->most, red);
  }
}

void Screen::draw_hud(Entity ship) {
  const demo::Rect chart{canvas_.width() - 166, 16, 150, 150};
  canvas_.fill(chart, night.faded(0.8F));
  canvas_.outline(chart, steel.faded(0.5F));
  world_.each([&](Entity entity, const Body& body, const Look& look, const Hull&) {
    const auto scaled = [&](float value) { return static_cast<int>(75 + 72 * value / edge); };
    const Color color = entity == ship               ? green
                        : world_.has<Turret>(entity) ? red
                        : world_.has<Pilot>(entity)  ? amber
                                                     : steel.faded(0.6F);
    canvas_.disc({chart.x + scaled(body.x), chart.y + scaled(body.y)},
                 look.outline == Outline::ship ? 2.5F : look.radius / 20, color);
  });
  if (const Shield* const shield = world_.try_get<Shield>(ship))
    canvas_.bar({16, 16, 220, 10}, shield->points / shield->most, blue);
  if (const Hull* const hull = world_.try_get<Hull>(ship))
    canvas_.bar({16, 32, 220, 10}, hull->points / hull->most, green);
  if (const Pilot* const pilot = world_.try_get<Pilot>(ship)) {
    const bool is_docked = static_cast<bool>(inlay::target<DockedAt>(world_, ship));
    canvas_.text({16, 52}, "score " + std::to_string(pilot->score) + (is_docked ? "  docked" : ""),
                 steel, 2);
  }
  canvas_.text({canvas_.width() / 2, canvas_.height() - 56}, notice, amber, 2, Align::center);
  canvas_.text({canvas_.width() / 2, canvas_.height() - 28},
               client_ ? "WASD or arrows: fly   Space: fire   N: new ship   K: scuttle   Esc: quit"
                       : "Replay   Left, Right: seek   Esc: quit",
               steel.faded(0.7F), 2, Align::center);
}

const demo::Canvas& Screen::draw(float fraction) {
  fraction_ = fraction;
  const std::vector<Entity> ships = world_.query<const Pilot>().entities();
  const Entity ship = client_ ? client_->controlled() : ships.empty() ? Entity{} : ships[0];
  if (world_.has<Body>(ship)) eye_ = body_of(ship);
  draw_stars();
  world_.each([&](Entity entity, const Look& look, const Body&) { draw_thing(entity, look); });
  particles_.draw(canvas_, [&](float x, float y) { return place(x, y); });
  draw_hud(ship);
  return canvas_;
}

}  // namespace space
