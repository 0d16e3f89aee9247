// The rules of the game. game.cpp puts them in order.
#pragma once

#include "bomber/components.hpp"
#include "common/annotations.hpp"
#include "common/cast.hpp"

namespace bomber {

using inlay::Commands;
using inlay::EventId;
using inlay::EventReader;
using inlay::EventWriter;
using inlay::Grid;
using inlay::Query;
using inlay::Res;
using inlay::With;
using inlay::World;
using kit::Actions;
using kit::Tile;
using kit::TileMap;

/// Each flame's place, and the blast that it came from.
using Flames = Grid<Position, const demo::Cause*, With<Flame>>;

/// Calls `burn(cell)` for each cell that a bomb's fire reaches. It stops before a wall, and at a
/// crate or another bomb.
template <class Burn>
void trace_fire(const TileMap& map, Cell origin, int power, Burn burn) {
  burn(origin);
  for (const Cell direction : kit::directions) {
    Cell cell = origin + direction;
    for (int left = power; left > 0 && map.at(cell) != Tile::wall;
         --left, cell = cell + direction) {
      burn(cell);
      if (map.at(cell) != Tile::floor) break;
    }
  }
}

/// How many of its bombs are lying about.
[[nodiscard]] int bombs_laid(const World& world, Entity owner);

// bombs.cpp

void reverse_the_cursed(Query<kit::Velocity, With<Cursed>> cursed);
void lay_bombs(World& world);

/// Sets off the bombs whose time has come, and every bomb that their fire reaches.
void explode(World& world);

/// Kills those who stand in fire, or under a wall.
void burn(Query<const Position, const Shielded*, const demo::Cause*, With<Bomber>> players,
          Flames flames, Res<const TileMap> map, EventWriter<Happening> happenings,
          Commands& commands);

/// Turns burnt crates into floor, and some into power-ups.
void clear_rubble(World& world);

void gain_powers(EventReader<kit::PickedUp> picked_up, Query<Bomber, kit::Walker> players,
                 Query<const PowerUp, const Position> items, EventWriter<Happening> happenings,
                 Commands& commands);

template <class Effect>
void wear_off(Query<Effect> affected, Commands& commands) {
  affected.each([&](Entity entity, Effect& effect) {
    if (--effect.ticks <= 0) commands.remove<Effect>(entity);
  });
}

// bots.cpp

void think(World& world);

// rounds.cpp

/// A person who joins gets a seat from the next round on. A bot takes over from one who leaves.
void seat_peers(World& world, EventReader<inlay::PeerJoined> joins,
                EventReader<inlay::PeerLeft> leaves);

/// Counts down, scores a round that is decided, and starts the next.
void keep_score(World& world);

void drop_walls(World& world);
void start_round(World& world);

}  // namespace bomber
