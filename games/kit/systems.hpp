// Input, movement, collision with tiles, and pickups. Times are in ticks.
#pragma once

#include <inlay/reflect.hpp>
#include <inlay/schedule.hpp>
#include <inlay/spatial.hpp>

#include "kit/tile_map.hpp"

namespace kit {

using inlay::Entity;

inline constexpr int ticks_per_second = 60;
inline constexpr float tick_seconds = 1.F / ticks_per_second;

/// What someone wants, whether by keys, over the network or as a bot. It comes as an event whose
/// sender is the player, and is kept as a component. Each game gives it its own meaning.
struct Actions {
  /// Only the direction of each pair counts.
  std::int8_t x = 0, y = 0;
  std::int8_t aim_x = 0, aim_y = 0;
  bool primary = false, secondary = false;
  bool pause = false, restart = false;
};

/// Which player's Actions an entity takes. They count from 1.
struct Controller {
  inlay::PeerId player = 0;
};

struct Velocity {
  float x = 0, y = 0;
};

/// Walks as its Actions say, at this many tiles a tick.
struct Walker {
  float speed = 0;
};

/// A square around the entity's position, which solid tiles stop. At most 0.5.
struct Collider {
  float half = 0.4F;
};

/// The entity is destroyed when this runs out.
struct Lifetime {
  std::int32_t ticks = 0;
};

struct Pickup {};
struct Collector {};

/// The item is destroyed at the end of the stage, so systems before then can read it.
struct PickedUp {
  Entity collector;
  Entity item;
};

/// A resource: what any player has asked of the game as a whole.
struct Menu {
  bool paused = false;
  /// True for the one tick in which it was pressed.
  bool restart = false;
  bool pause_held = false, restart_held = false;
};

void add_types(inlay::Schema& schema);

/// Gives each player's entity its Actions, and keeps the Menu.
void take_actions(inlay::EventReader<Actions> inputs,
                  inlay::Query<Actions, const Controller> players, inlay::Res<Menu> menu);

[[nodiscard]] inline bool is_running(inlay::Res<const Menu> menu) { return !menu->paused; }

void walk(inlay::Query<Velocity, const Actions, const Walker> walkers);

/// Stops at solid tiles, slides round their corners, and pushes out whatever is inside one.
void move_among_tiles(inlay::Query<Position, const Velocity, const Collider> movers,
                      inlay::Res<const TileMap> map);

/// An item in reach of several collectors goes to the one with the lowest index.
void pick_up(inlay::Query<const Position, inlay::With<Pickup>> items,
             inlay::Neighbours<Position, inlay::With<Collector>> collectors,
             inlay::EventWriter<PickedUp> picked_up, inlay::Commands& commands);

void expire(inlay::Query<Lifetime> mortals, inlay::Commands& commands);

/// Sets the direction of the walk, or of the aim, to that of the way between two places.
void point(std::int8_t& x, std::int8_t& y, Position from, Position to);

}  // namespace kit
