#include <algorithm>

#include "bomber/systems.hpp"

namespace bomber {
namespace {

constexpr int result_ticks = 150;
constexpr int victory_ticks = 400;
constexpr double crate_chance = 0.72;

void enter(World& world, Phase phase) {
  Match& match = world.edit_resource<Match>();
  match.phase = phase;
  match.ticks = 0;
  if (phase != Phase::countdown)
    world.send(Happening{phase == Phase::playing ? Happening::began : Happening::ended, {}});
}

void start_match(World& world) {
  Match& match = world.edit_resource<Match>();
  match.wins = {};
  match.round = 0;
  start_round(world);
}

void end_round(World& world) {
  Match& match = world.edit_resource<Match>();
  match.winner = -1;
  world.each([&](const Bomber& survivor) {
    ++match.wins.at(static_cast<std::size_t>(match.winner = survivor.seat));
  });
  enter(world,
        std::ranges::max(match.wins) >= match.wins_needed ? Phase::match_over : Phase::round_over);
}

}  // namespace

void start_round(World& world) {
  for (const Entity entity : world.query<>().entities()) world.destroy(entity);
  TileMap map = world.resource<Level>().map;
  for (const kit::Marker& marker : map.markers) {
    if (marker.name == "maybe crate") {
      if (world.edit_resource<inlay::Random>().chance(crate_chance))
        map.set(marker.cell, Tile::crate);
    } else if (marker.name != "player" && marker.name != "gate") {
      demo::spawn(world, marker.name, kit::middle_of(marker.cell));
    }
  }

  Match& match = world.edit_resource<Match>();
  const std::vector<Cell> starts = map.marked("player");
  for (std::size_t seat = 0; seat < std::min(starts.size(), match.seats.size()); ++seat) {
    if (match.seats[seat] == Seat::empty) continue;
    const Entity player = demo::spawn(world, "player", kit::middle_of(starts[seat]));
    demo::name_player(world, player, seat + 1);
    world.edit<Bomber>(player).seat = static_cast<int>(seat);
    match.seats[seat] == Seat::bot
        ? world.set(player, Bot{starts[seat]})
        : world.set(player, kit::Controller{static_cast<inlay::PeerId>(seat + 1)});
  }
  world.set_resource(std::move(map));
  ++match.round;
  enter(world, Phase::countdown);
}

void seat_peers(World& world, EventReader<inlay::PeerJoined> joins,
                EventReader<inlay::PeerLeft> leaves) {
  for (const inlay::PeerJoined& join : joins) {
    Match& match = world.edit_resource<Match>();
    if (std::exchange(match.seats.at(join.peer - 1), Seat::person) == Seat::person ||
        match.phase != Phase::countdown)
      continue;
    --match.round;
    start_round(world);
  }
  for (const inlay::PeerLeft& leave : leaves) {
    world.edit_resource<Match>().seats.at(leave.peer - 1) = Seat::bot;
    world.each([&](Entity player, kit::Controller controller, const Position& feet) {
      if (controller.player != leave.peer) return;
      world.remove<kit::Controller>(player);
      world.set(player, Bot{kit::cell_at(feet)});
    });
  }
}

void keep_score(World& world) {
  if (world.resource<kit::Menu>().restart) return start_match(world);
  Match& match = world.edit_resource<Match>();
  ++match.ticks;
  if (match.phase == Phase::countdown && match.ticks >= countdown_ticks)
    enter(world, Phase::playing);
  if (match.phase == Phase::playing && world.query<With<Bomber>>().count() <= 1) end_round(world);
  if (match.phase == Phase::round_over && match.ticks >= result_ticks) start_round(world);
  if (match.phase == Phase::match_over && match.ticks >= victory_ticks) start_match(world);
}

void drop_walls(World& world) {
  const int late = world.resource<Match>().ticks - sudden_death_tick;
  const std::vector<Cell>& spiral = world.resource<Level>().spiral;
  if (late < 0 || late % ticks_per_wall != 0 || late / ticks_per_wall >= std::ssize(spiral)) return;
  const Cell cell = spiral[static_cast<std::size_t>(late / ticks_per_wall)];
  world.edit_resource<TileMap>().set(cell, Tile::wall);
  const EventId fell = world.send(Happening{Happening::wall_fell, kit::middle_of(cell)});
  Grid<Position>(world).at(kit::middle_of(cell), [&](Entity thing, Position) {
    // A player is left for `burn` to kill.
    world.has<Bomber>(thing) ? demo::set_cause(world, thing, fell) : void(world.destroy(thing));
  });
}

}  // namespace bomber
