#include <inlay/history/math.hpp>

#include <algorithm>

#include "arena/systems.hpp"

namespace arena {
namespace {

namespace math = inlay::math;

constexpr std::size_t most_bullets = 50'000;
constexpr int hero_mercy_ticks = 24;
constexpr double crate_break_chance = 0.06;

void fire_volley(World& world, const Weapon& weapon, Position from, float aim, bool is_friendly,
                 EventId fired) {
  const Bullet* const kind = blueprints_of(world).try_get<Bullet>(weapon.bullet);
  if (!kind || world.size() > most_bullets) return;
  // Any faster, and it could pass through a wall between two ticks.
  const Bullet bullet{kind->damage, std::clamp(kind->speed, 0.F, 0.9F), is_friendly};
  const int count = std::min(weapon.bullets, 1000);
  const float jitter = world.edit_resource<inlay::Random>().unit<float>();
  for (int i = 0; i < count; ++i) {
    const float angle =
        aim + weapon.spread * ((static_cast<float>(i) + jitter) / static_cast<float>(count) - 0.5F);
    const kit::Velocity velocity{bullet.speed * math::cos(angle), bullet.speed * math::sin(angle)};
    demo::set_cause(world, demo::spawn(world, weapon.bullet, bullet, from, velocity), fired);
  }
}

void drop_loot(World& world, Position place) {
  int roll = world.edit_resource<inlay::Random>().below(100);
  for (const std::string& name : blueprints_of(world).names()) {
    const Loot* const loot = blueprints_of(world).try_get<Loot>(name);
    if (loot && (roll -= loot->percent) < 0) return void(demo::spawn(world, name, place));
  }
}

/// Bounds how far a search for what touches must go. Blueprints may give any radius.
float largest_radius(const Query<const Look>& looks) {
  float largest = 0;
  looks.each([&](const Look& look) { largest = std::max(largest, look.radius); });
  return largest;
}

}  // namespace

void fire(World& world) {
  world.each([&](Entity shooter, Weapon& weapon, const Actions& actions, const Position& place) {
    if (weapon.waiting > 0 && --weapon.waiting > 0) return;
    if (actions.aim_x == 0 && actions.aim_y == 0) return;
    const bool is_hero = world.has<Hero>(shooter);
    const auto aim = static_cast<float>(math::atan2(actions.aim_y, actions.aim_x));
    const EventId fired = demo::report(world, Fired{shooter});
    fire_volley(world, weapon, place, aim, is_hero, fired);
    if (is_hero) world.send(Happening{Happening::shot, place}, fired);
    weapon.waiting = weapon.reload;
    if (weapon.ammo > 0 && --weapon.ammo == 0)
      weapon = *blueprints_of(world).try_get<Weapon>("hero");
  });
}

void fly(Query<Position, const kit::Velocity, With<Bullet>> bullets) {
  bullets.each([](Position& place, const kit::Velocity& velocity) {
    place = {place.x + velocity.x, place.y + velocity.y};
  });
}

void strike(Query<const Bullet, const Position, const demo::Cause*> bullets,
            Neighbours<Position, Look, With<Health, Hero>> heroes,
            Neighbours<Position, Look, With<Health>, inlay::Without<Hero>> enemies,
            Query<const Look> looks, Res<TileMap> map, Res<inlay::Random> random,
            EventWriter<Damage> damage, EventWriter<Happening> happenings, Commands& commands) {
  constexpr float bullet_radius = 0.12F;
  const double radius = kit::search_radius(largest_radius(looks) + bullet_radius);
  bullets.each([&](Entity entity, const Bullet& bullet, const Position& place,
                   const demo::Cause* fired) {
    const Cell cell = kit::cell_at(place);
    if (map->is_solid(cell)) {
      commands.destroy(entity);
      if (map->at(cell) != kit::Tile::crate || !bullet.is_friendly ||
          !random->chance(crate_break_chance))
        return;
      map->set(cell, kit::Tile::floor);
      return void(happenings.send({Happening::broke, kit::middle_of(cell)}, demo::event_of(fired)));
    }
    Entity hit;
    const auto test = [&](Entity target, Position at, const Look& look) {
      const float reach = bullet.is_friendly ? std::clamp(look.radius, 0.F, 4.F) + bullet_radius
                                             : 0.6F * look.radius;
      if (!hit && kit::distance(place, at) <= reach) hit = target;
    };
    bullet.is_friendly ? enemies.within(place, radius, test) : heroes.within(place, radius, test);
    if (!hit) return;
    damage.send({hit, bullet.damage}, demo::event_of(fired));
    commands.destroy(entity);
  });
}

void bite(Neighbours<Position, Enemy, Look> enemies, Query<const Look> looks,
          Query<const Position, const Look, With<Hero>> heroes, EventWriter<Damage> damage) {
  const double radius = 2 * largest_radius(looks);
  heroes.each([&](Entity hero, const Position& feet, const Look& body) {
    enemies.within(feet, radius, [&](Position place, const Enemy& enemy, const Look& look) {
      if (enemy.bite > 0 && kit::distance(feet, place) < 0.85F * (body.radius + look.radius))
        damage.send({hero, enemy.bite});
    });
  });
}

void take_damage(World& world, EventReader<Damage> damage) {
  for (const auto& [hit, envelope] : damage.with_envelopes()) {
    const auto [target, points] = hit;
    const bool is_hero = world.has<Hero>(target);
    if (!world.alive(target) || (is_hero && world.has<Hurt>(target))) continue;
    const Position place = world.get<Position>(target);
    world.set(target, Hurt{is_hero ? hero_mercy_ticks : 4});
    world.send(Happening{is_hero ? Happening::hero_hit : Happening::hit, place}, envelope.id);
    if ((world.edit<Health>(target).points -= points) > 0) continue;

    if (const Enemy* const enemy = world.try_get<Enemy>(target))
      world.edit_resource<Waves>().score += 10 * std::clamp(enemy->cost, 1, 10'000);
    if (!is_hero) drop_loot(world, place);
    world.send(Happening{Happening::died, place}, envelope.id);
    world.destroy(target);
  }
}

void recover(Query<Hurt> hurt, Commands& commands) {
  hurt.each([&](Entity entity, Hurt& each) {
    if (--each.ticks <= 0) commands.remove<Hurt>(entity);
  });
}

void use_items(World& world, EventReader<kit::PickedUp> picked_up) {
  for (const auto& [pickup, envelope] : picked_up.with_envelopes()) {
    const auto [collector, item] = pickup;
    Health* const health = world.try_edit<Health>(collector);
    if (const Heal* const heal = world.try_get<Heal>(item); heal && health) {
      health->points = std::min(health->points + heal->points,
                                blueprints_of(world).try_get<Health>("hero")->points);
    }
    if (const Weapon* const weapon = world.try_get<Weapon>(item)) world.set(collector, *weapon);
    world.send(Happening{Happening::gained, world.get<Position>(item)}, envelope.id);
  }
}

}  // namespace arena
