// All of the game's state. It lives in the world, which is why saves, rewind and the inspector need
// no code of their own for it. When you add a type here, add it to make_schema in game.cpp too.
#pragma once

#include <cstdint>

namespace gems {

/// The size of the field. Lengths are in pixels, and times in seconds.
constexpr int field_width = 800;
constexpr int field_height = 600;

// Components: an entity has any set of these.

struct Position {
  float x = 0, y = 0;
};

struct Velocity {
  float x = 0, y = 0;
};

/// The circle that an entity collides as, and the size that it is drawn at.
struct Body {
  float radius = 10;
};

enum class Shape { disc, diamond };

struct Colour {
  std::uint8_t red = 255, green = 255, blue = 255;
};

struct Sprite {
  Shape shape = Shape::disc;
  Colour colour;
};

struct Player {
  float speed = 0;
};

struct Gem {
  int points = 1;
};

struct Ball {
  float speed = 0;
};

/// A new ball has this for a moment, so that the player has time to get away.
struct Harmless {
  float seconds = 0;
};

// Resources: the world has one of each.

/// The direction that the player is steering in. Each part is -1, 0 or 1.
struct Steering {
  float x = 0, y = 0;
};

struct Round {
  int score = 0;
  bool lost = false;
};

}  // namespace gems
