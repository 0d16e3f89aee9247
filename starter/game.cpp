#include "game.hpp"

#include <algorithm>
#include <cmath>
#include <inlay/history/math.hpp>
#include <numbers>
#include <string>
#include <vector>

namespace gems {
namespace {

using inlay::Blueprints;
using inlay::Commands;
using inlay::Entity;
using inlay::Query;
using inlay::Res;
using inlay::With;
using inlay::Without;

bool touches_player(Query<const Position, const Body, With<Player>> players, Position place,
                    Body body) {
  for (const auto [player, player_place, player_body] : players) {
    const float dx = place.x - player_place.x;
    const float dy = place.y - player_place.y;
    const float reach = body.radius + player_body.radius;
    if (dx * dx + dy * dy < reach * reach) return true;
  }
  return false;
}

std::vector<std::string> ball_names(const Blueprints& blueprints) {
  std::vector<std::string> names = blueprints.names();
  std::erase_if(names, [&](const std::string& name) { return !blueprints.try_get<Ball>(name); });
  return names;
}

Position random_place(inlay::Random& random) {
  constexpr float margin = 60;
  return {random.between(margin, field_width - margin),
          random.between(margin, field_height - margin)};
}

// A system is a function whose parameters say what it reads (const) and what it writes.

void steer(Query<Velocity, const Player> players, Res<const Steering> steering) {
  constexpr float grip = 12 * tick_seconds;
  const float length =
      std::max(std::sqrt(steering->x * steering->x + steering->y * steering->y), 1.0F);
  players.each([&](Velocity& velocity, const Player& player) {
    velocity.x += (steering->x / length * player.speed - velocity.x) * grip;
    velocity.y += (steering->y / length * player.speed - velocity.y) * grip;
  });
}

/// Without<Harmless> filters the query: a new ball waits where it is.
void move(Query<Position, const Velocity, Without<Harmless>> movers) {
  movers.each([](Position& place, const Velocity& velocity) {
    place.x += velocity.x * tick_seconds;
    place.y += velocity.y * tick_seconds;
  });
}

void bounce(Query<Position, Velocity, const Body> movers) {
  const auto keep_between = [](float low, float high, float& place, float& speed) {
    if (place < low) speed = std::abs(speed);
    if (place > high) speed = -std::abs(speed);
    place = std::max(low, std::min(place, high));
  };
  movers.each([&](Position& place, Velocity& velocity, const Body& body) {
    keep_between(body.radius, field_width - body.radius, place.x, velocity.x);
    keep_between(body.radius, field_height - body.radius, place.y, velocity.y);
  });
}

/// Commands add and remove components and entities. They take effect when the stage ends.
void arm_balls(Query<Harmless> waiting, Commands& commands) {
  for (auto [ball, harmless] : waiting) {
    harmless.seconds -= tick_seconds;
    if (harmless.seconds <= 0) commands.remove<Harmless>(ball);
  }
}

void collect_gems(Query<const Position, const Body, const Gem> prizes,
                  Query<const Position, const Body, With<Player>> players, Res<Round> round,
                  Commands& commands) {
  prizes.each([&](Entity entity, const Position& place, const Body& body, const Gem& gem) {
    if (!touches_player(players, place, body)) return;
    round->score += gem.points;
    commands.destroy(entity);
  });
}

void hit_player(Query<const Position, const Body, With<Ball>, Without<Harmless>> balls,
                Query<const Position, const Body, With<Player>> players, Res<Round> round) {
  balls.each([&](const Position& place, const Body& body) {
    if (touches_player(players, place, body)) round->lost = true;
  });
}

/// When the gem is gone, this spawns the next one, and one more ball.
void restock(inlay::World& world, const Blueprints& blueprints) {
  if (!world.query<const Gem>().empty()) return;
  // The generator is a resource, so a rewind or a load brings back the same random numbers.
  auto& random = world.edit_resource<inlay::Random>();
  blueprints.spawn(world, "gem", random_place(random));

  const std::vector<std::string> names = ball_names(blueprints);
  const std::string& name = random.pick(names);
  const float speed = blueprints.try_get<Ball>(name)->speed;
  const float angle = random.between(0.0F, 2 * std::numbers::pi_v<float>);
  // Unlike those of <cmath>, these give the same result on every platform.
  const Velocity velocity{speed * inlay::math::cos(angle), speed * inlay::math::sin(angle)};
  blueprints.spawn(world, name, random_place(random), velocity);
}

}  // namespace

inlay::Schema make_schema() {
  inlay::Schema schema;
  schema.add<Position, Velocity, Body, Sprite, Player, Gem, Ball, Harmless, Steering, Round>();
  return schema;
}

inlay::Result<Blueprints> load_blueprints(const inlay::Schema& schema,
                                          const std::filesystem::path& file) {
  inlay::Result<Blueprints> loaded = Blueprints::load(schema, file);
  if (!loaded) return loaded;
  if (!loaded->try_get<Player>("player") || !loaded->try_get<Gem>("gem") ||
      ball_names(*loaded).empty()) {
    return inlay::Error(
        "The blueprints need a \"player\" with a Player, a \"gem\" with a Gem, and one with a "
        "Ball.");
  }
  return loaded;
}

inlay::World make_world(const Blueprints& blueprints, std::uint64_t seed) {
  inlay::World world;
  world.set_resource(Round{});
  world.set_resource(inlay::Random{seed});
  // Components after the name are added to those of the blueprint.
  blueprints.spawn(world, "player", Position{field_width * 0.5F, field_height * 0.5F});
  blueprints.spawn(world, "gem", Position{field_width * 0.75F, field_height * 0.5F});
  return world;
}

inlay::Schedule make_rules(const Blueprints& blueprints) {
  inlay::Schedule rules;
  rules.add("steer", steer);
  rules.add("move", move);
  rules.add("bounce", bounce);
  rules.add("arm balls", arm_balls);
  rules.add("collect gems", collect_gems);
  rules.add("hit player", hit_player);

  // A later stage sees what the commands above did. A system that takes World& may do anything.
  rules.add_stage("spawn");
  rules.add("restock", [&blueprints](inlay::World& world) { restock(world, blueprints); });
  return rules;
}

}  // namespace gems
