// The components, resources and events of a middling game, for the cost of compiling its schema.
#pragma once

#include <inlay/core/entity.hpp>

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace bench::game {

using inlay::Entity;

struct Vec2 {
  float x, y;
};
enum class Team : std::uint8_t { neutral, player, enemy };
enum class Mood { idle, hunting, fleeing, dead };
enum class Element { plain, fire, frost, poison };
struct Item {
  std::string name;
  int count;
};

struct Transform {
  Vec2 position;
  float angle;
  Vec2 scale;
};
struct Velocity {
  Vec2 linear;
  float angular;
};
struct Collider {
  float radius;
  std::uint32_t layers;
};
struct Sprite {
  std::string image;
  std::array<std::uint8_t, 4> tint;
  int layer;
};
struct Animation {
  int first, last, frame;
  float seconds;
  bool loops;
};
struct Health {
  int points, most;
};
struct Armour {
  std::array<float, 4> by_element;
};
struct Side {
  Team team;
};
struct Brain {
  Mood mood;
  Entity target;
  std::optional<Vec2> goal;
};
struct Route {
  std::vector<Vec2> points;
  std::uint32_t next;
};
struct Weapon {
  std::string bullet;
  Element element;
  int damage, reload, waiting;
};
struct Bullet {
  Entity owner;
  Element element;
  int damage;
};
struct Lifetime {
  int ticks;
};
struct Burning {
  int ticks;
};
struct Inventory {
  std::vector<Item> items;
  int coins;
};
struct Pickup {
  Item item;
};
struct Spawner {
  std::string blueprint;
  int period, left;
};
struct Light {
  float radius, strength;
};
struct Player {};
struct Boss {};
struct Solid {};

struct Camera {
  Vec2 centre;
  float zoom;
};
struct Level {
  std::string name;
  int width, height;
  std::vector<std::uint16_t> tiles;
};
struct Scores {
  std::map<std::string, int> best;
  int current;
};
struct Controls {
  Vec2 move, aim;
  bool fire;
};

struct Hit {
  Entity target, source;
  int damage;
};
struct Died {
  Entity entity;
  Vec2 place;
};
struct PickedUp {
  Entity by;
  Item item;
};
struct Sound {
  std::string name;
  Vec2 place;
};
struct LevelEnded {
  bool won;
};

}  // namespace bench::game
