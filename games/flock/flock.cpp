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
  inlay::World world;
  add_birds(world, settings, 0, settings.birds);
  return world;
}

void add_birds(inlay::World& world, const Settings& settings, std::uint64_t first,
               std::uint64_t end) {
  const double side = std::sqrt(settings.birds * settings.area_per_bird);
  if (!std::isnormal(side)) throw std::runtime_error("area_per_bird must be positive and finite.");
  world.set_resource(settings.rules);
  world.set_resource(Sky{.reach = settings.rules.sight, .size = {side, side}, .periodic = true});
  for (std::uint64_t number = first; number < end; ++number) {
    const inlay::GlobalId id{0, number + 1};
    inlay::Random random = inlay::Random{settings.seed}.stream(id, 0);
    const Position place{side * random.unit(), side * random.unit()};
    const Heading any{random.normal(), random.normal()};
    world.spawn(id, place, toward(any.x, any.y));
  }
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  rules.add("fly", fly);
  return rules;
}

}  // namespace flock
