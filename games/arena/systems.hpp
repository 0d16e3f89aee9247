// The rules of the game. game.cpp puts them in order.
#pragma once

#include "arena/components.hpp"
#include "common/annotations.hpp"
#include "common/cast.hpp"

namespace arena {

using inlay::Commands;
using inlay::EventId;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Neighbours;
using inlay::Query;
using inlay::Res;
using inlay::With;
using inlay::World;
using kit::Actions;
using kit::TileMap;

inline const inlay::Blueprints& blueprints_of(const World& world) {
  return world.resource<demo::Cast>().blueprints;
}

// minds.cpp

void spread_scent(Query<const Position, With<Hero>> heroes, Res<const TileMap> map,
                  Res<Scent> scent);

/// Enemies follow the scent until they see a hero, and then close in and fire.
void hunt(Query<Actions, const Enemy, const Position> enemies,
          Neighbours<Position, With<Hero>> heroes, Res<const TileMap> map, Res<const Scent> scent);

/// An ally backs away from all that is near, fetches what lies about, and otherwise seeks the
/// enemy.
void guide_allies(Query<Actions, const Position, With<Ally>> allies,
                  Query<const Position, With<Enemy>> all_enemies,
                  Neighbours<Position, With<Enemy>> enemies, Neighbours<Position, Bullet> bullets,
                  Neighbours<Position, With<kit::Pickup>> items, Res<const TileMap> map);

/// Keeps enemies from piling up on one spot.
void jostle(Query<kit::Velocity, const Position, With<Enemy>> enemies,
            Neighbours<Position, With<Enemy, kit::Velocity>> crowd, Res<const TileMap> map);

// combat.cpp

void fire(World& world);
void fly(Query<Position, const kit::Velocity, With<Bullet>> bullets);

/// Bullets stop at walls, wear crates down, and damage the other side.
void strike(Query<const Bullet, const Position, const demo::Cause*> bullets,
            Neighbours<Position, Look, With<Health, Hero>> heroes,
            Neighbours<Position, Look, With<Health>, inlay::Without<Hero>> enemies,
            Query<const Look> looks, Res<TileMap> map, Res<inlay::Random> random,
            EventWriter<Damage> damage, EventWriter<Happening> happenings, Commands& commands);

void bite(Neighbours<Position, Enemy, Look> enemies, Query<const Look> looks,
          Query<const Position, const Look, With<Hero>> heroes, EventWriter<Damage> damage);

/// Scores each enemy that dies, and drops its loot.
void take_damage(World& world, EventReader<Damage> damage);

void recover(Query<Hurt> hurt, Commands& commands);
void use_items(World& world, EventReader<kit::PickedUp> picked_up);

// waves.cpp

void start_game(World& world);
void send_waves(World& world);

}  // namespace arena
