#include "flock/flock.hpp"

#include <cmath>
#include <stdexcept>
#include <string>

namespace flock {
namespace {

using inlay::Entity;
using inlay::Res;

Heading toward(double x, double y) {
  const double length = std::sqrt(x * x + y * y);
  return length > 0 ? Heading{x / length, y / length} : Heading{};
}

/// `others` holds copies from before any bird moved, so all steer from the last tick's state.
void fly(inlay::Neighbours<Position, Heading> others, inlay::Query<Position, Heading> birds,
         Res<const Rules> shared_rules, Res<const Sky> sky) {
  others.par_each(birds, [&, rules = *shared_rules](Entity bird, Position& own, Heading& heading) {
    double turn_x = 0;
    double turn_y = 0;
    int seen = 0;
    others.within(own, rules.sight, [&](Entity other, const Position& at, const Heading& way) {
      if (other == bird) return;
      const double x = at.x - own.x;
      const double y = at.y - own.y;
      const bool is_close = x * x + y * y < rules.separation * rules.separation;
      const double pull = is_close ? rules.cohere - rules.separate : rules.cohere;
      turn_x += pull * x + rules.match * way.x;
      turn_y += pull * y + rules.match * way.y;
      ++seen;
    });
    if (seen != 0) heading = toward(heading.x + turn_x / seen, heading.y + turn_y / seen);
    own = sky->confine({own.x + rules.speed * heading.x, own.y + rules.speed * heading.y});
  });
}

}  // namespace

inlay::Schema make_schema() {
  inlay::Schema all;
  all.add<Position, Heading, Rules>();
  all.add<Sky>("Sky");
  return all;
}

const inlay::Schema& schema() {
  static const inlay::Schema types = make_schema();
  return types;
}

inlay::World new_flock(const Settings& settings) {
  if (settings.birds == 0 || settings.birds > most_birds) {
    throw std::runtime_error("birds must be from 1 to " + std::to_string(most_birds) + '.');
  }
  const double side = std::sqrt(settings.birds * settings.area_per_bird);
  if (!std::isnormal(side)) throw std::runtime_error("area_per_bird must be positive and finite.");
  inlay::World world;
  world.set_resource(settings.rules);
  world.set_resource(Sky{.reach = settings.rules.sight, .size = {side, side}, .periodic = true});
  inlay::Random random{settings.seed};
  for (std::uint32_t i = 0; i < settings.birds; ++i) {
    const Position place{side * random.unit(), side * random.unit()};
    const Heading any{random.normal(), random.normal()};
    world.spawn(place, toward(any.x, any.y));
  }
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  rules.add("fly", fly);
  return rules;
}

}  // namespace flock
