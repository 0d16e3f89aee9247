#include "swarm/game.hpp"

#include <limits>

#include "embedded/swarm_xml.hpp"
#include "swarm/math.hpp"
#include "swarm/systems.hpp"

namespace swarm {
namespace {

constexpr float chasm_x = arena_width / 2;
constexpr float chasm_half_width = 80;

inlay::Blueprints load_blueprints(const std::string& file) {
  inlay::Blueprints blueprints(schema());
  (file.empty() ? blueprints.add_text(embedded::swarm_xml, "swarm.xml") : blueprints.add_file(file))
      .value();
  for (const std::string needed : {"level", "player", "baddie", "shockwave"}) {
    if (!blueprints.has(needed))
      throw inlay::Error(file + ": the game needs a blueprint named " + needed + '.');
  }
  return blueprints;
}

/// Where to head next on the way to `goal`: straight there, or onto and over the best bridge.
Position waypoint(const inlay::World& world, Position from, Position goal) {
  const float onward = goal.x > chasm_x ? 1.F : -1.F;
  if ((from.x - chasm_x) * onward > chasm_half_width) return goal;

  Position next = goal;
  float shortest = std::numeric_limits<float>::max();
  for (auto [bridge, center, solid] :
       world.query<const Position, const Solid, inlay::With<Bridge>>()) {
    const float distance = length(center - from) + length(goal - center);
    if (covers(center, solid, from)) return {goal.x, center.y};
    if (distance >= shortest) continue;
    shortest = distance;
    next = center;
  }
  return next;
}

}  // namespace

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    all.add<Position, Velocity, Agility, Lifetime, Baddie, Hive, Player, Gem, Shockwave, Solid,
            Bridge, Sprite>();
    all.add<Input, Swarm, Respawn, Score>();
    return all;
  }();
  return types;
}

inlay::World new_game(const Settings& settings) {
  inlay::World world;
  world.set_resource(Input{});
  world.set_resource(inlay::Time{});
  world.set_resource(Random{settings.seed});
  world.set_resource(Swarm{settings.baddies, {}});
  world.set_resource(Respawn{});
  world.set_resource(Score{});
  world.set_resource(demo::Cast{load_blueprints(settings.blueprints)});
  demo::spawn(world, "level");
  respawn(world);
  release_swarm(world);
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});

  // All that sets a velocity comes before moving, so that it takes effect in this tick.
  rules.add("steer", steer);
  rules.add("keep footing", keep_footing);
  rules.add("patrol", patrol);
  rules.add("turn", turn);
  rules.add("repel", repel);
  rules.add("move", move);

  rules.add("reveal bridges", reveal_bridges);
  rules.add("collect gems", collect_gems);
  rules.add("bite", bite);
  rules.add("live or die", live_or_die);
  rules.add("age", age);
  rules.add("expire", expire);

  // New baddies take the slots that the dead have just left, so the swarm's blocks stay full.
  rules.add_stage("births");
  rules.add("respawn", respawn);
  rules.add("arrive", arrive);
  return rules;
}

void tick(inlay::Schedule& rules, inlay::World& world, Input input) {
  world.set_resource(input);
  rules.run(world, tick_seconds);
}

Input autopilot(const inlay::World& world) {
  const Position* const player = world.try_get<Position>(world.resource<Swarm>().prey);
  const std::vector<inlay::Entity> gems = world.query<inlay::With<Gem, Position>>().entities();
  if (!player || gems.empty()) return {};
  const Position gem = world.get<Position>(gems[0]);
  const Offset way = waypoint(world, *player, gem) - *player;
  const auto press = [](float distance) -> std::int8_t {
    if (std::abs(distance) < 2 * player_speed) return 0;
    return distance < 0 ? -1 : 1;
  };
  return {press(way.x), press(way.y)};
}

}  // namespace swarm
