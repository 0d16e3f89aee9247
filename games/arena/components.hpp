// The state of a game of arena, beside the kit's. Distances are in tiles, and times in ticks.
#pragma once

#include "kit/systems.hpp"

namespace arena {

using inlay::Entity;
using kit::Cell;
using kit::Position;

// Components

enum class Outline : std::uint8_t { disc, square, triangle, star, cross };

/// The radius is also what bullets hit.
struct Look {
  Outline outline = Outline::disc;
  float radius = 0.3F;
  std::uint8_t red = 255, green = 255, blue = 255;
};

struct Health {
  float points = 1;
};

/// Was hit lately. A hero cannot be hurt again until it is gone.
struct Hurt {
  std::int32_t ticks = 0;
};

struct Hero {};

/// A hero that plays by itself.
struct Ally {};

struct Enemy {
  std::int32_t first_wave = 1;
  /// Its share of a wave, and its score.
  std::int32_t cost = 1;
  /// The damage of its touch.
  float bite = 0;
  /// How near it comes to a hero that it can see.
  float range = 0;
};

/// On a creature it fires. On an item it replaces that of whoever picks it up.
struct Weapon {
  std::string name;
  /// A blueprint with a Bullet.
  std::string bullet;
  std::int32_t reload = 10;
  /// How many go at once, and over what angle, in radians.
  std::int32_t bullets = 1;
  float spread = 0;
  /// Negative for no end.
  std::int32_t ammo = -1;
  std::int32_t waiting = 0;
};

struct Bullet {
  float damage = 1, speed = 0.2F;
  bool is_friendly = false;
};

struct Heal {
  float points = 0;
};

/// The chance, in percent, that a dying enemy leaves this item.
struct Loot {
  std::int32_t percent = 0;
};

// Resources

struct Campaign {
  /// As each game starts from it.
  kit::TileMap map;
  std::int32_t people = 0, allies = 0;
  std::int32_t best_score = 0;
};

struct Waves {
  std::int32_t number = 0;
  /// The cost of the enemies that are still to come.
  std::int32_t budget = 0;
  /// Until the next enemy, wave or game.
  std::int32_t waiting = 0;
  std::int32_t score = 0;
  bool is_over = false;
};

/// By cell: how many steps it is from the nearest hero.
struct Scent {
  std::vector<std::int32_t> steps;
};

/// The text of the user's own blueprints. It is in the world so that saves and replays have it.
struct Mods {
  std::string text;
};

// Events

/// One volley, which is the cause of its bullets' Damage.
struct Fired {
  Entity shooter;
};

struct Damage {
  Entity target;
  float points = 0;
};

/// For sound and sparks.
struct Happening {
  enum What : std::uint8_t { shot, hit, hero_hit, died, gained, broke, wave };
  What what = shot;
  Position place;
};

}  // namespace arena
