#include <algorithm>
#include <optional>

#include "bomber/systems.hpp"

namespace bomber {
namespace {

constexpr int rubble_ticks = 28;

/// A bomb that goes off in this tick.
struct LitBomb {
  Entity bomb;
  /// The blast that reached it, or else the event of its laying.
  EventId cause;
};

/// Burns one cell, and lists any bomb there in `lit`.
void set_fire(World& world, Cell cell, EventId blast, std::vector<LitBomb>& lit) {
  const Position place = kit::middle_of(cell);
  if (world.resource<TileMap>().at(cell) == Tile::crate) {
    if (Grid<Position, With<Rubble>>(world).first(place)) return;
    world.spawn(Rubble{rubble_ticks}, place);
    world.send(Happening{Happening::broke, place}, blast);
    return;
  }
  demo::set_cause(world, demo::spawn(world, "flame", place), blast);
  const Grid<Position, With<PowerUp>> items(world);
  items.at(place, [&](Entity item, Position) { world.destroy(item); });
  const Grid<Position, With<Bomb>> bombs(world);
  bombs.at(place, [&](Entity bomb, Position) {
    if (std::ranges::count(lit, bomb, &LitBomb::bomb) == 0) lit.push_back({bomb, blast});
  });
}

/// The blast whose fire is in the place's cell. Empty if there is no fire.
std::optional<EventId> blast_at(const Flames& flames, Position place) {
  std::optional<EventId> first;
  flames.at(place, [&](Position, const demo::Cause* blast) {
    if (!first) first = demo::event_of(blast);
  });
  return first;
}

}  // namespace

int bombs_laid(const World& world, Entity owner) {
  int count = 0;
  world.each([&](const Bomb& bomb) { count += bomb.owner == owner ? 1 : 0; });
  return count;
}

void reverse_the_cursed(Query<kit::Velocity, With<Cursed>> cursed) {
  cursed.each([](kit::Velocity& velocity) { velocity = {-velocity.x, -velocity.y}; });
}

void lay_bombs(World& world) {
  world.each(
      [&](Entity player, const Bomber& bomber, const Actions& actions, const Position& feet) {
        const Cell cell = kit::cell_at(feet);
        if (!actions.primary || world.resource<TileMap>().at(cell) != Tile::floor ||
            bombs_laid(world, player) >= bomber.bombs)
          return;
        const Entity bomb =
            demo::spawn(world, "bomb", Bomb{player, bomber.power}, kit::middle_of(cell));
        if (bomber.has_remote) world.remove<Fuse>(bomb);
        world.edit_resource<TileMap>().set(cell, Tile::occupied);
        const EventId laid = demo::report(world, BombLaid{std::string(world.name(player))});
        demo::set_cause(world, bomb, world.send(Happening{Happening::laid, feet}, laid));
      });
}

void explode(World& world) {
  const Flames flames(world);
  std::vector<LitBomb> lit;
  world.each([&](Entity entity, const Bomb& bomb, const Position& place, Fuse* fuse,
                 const demo::Cause* laid) {
    const Actions* const owner = world.try_get<Actions>(bomb.owner);
    if (fuse ? --fuse->ticks <= 0 : !owner || owner->secondary) {
      lit.push_back({entity, demo::event_of(laid)});
    } else if (const auto blast = blast_at(flames, place)) {
      lit.push_back({entity, *blast});
    }
  });

  // The list grows as the chain spreads. The map changes only afterwards, so order does not matter.
  for (std::size_t i = 0; i < lit.size(); ++i) {
    const auto [bomb, cause] = lit[i];
    const Position place = world.get<Position>(bomb);
    const EventId blast = world.send(Happening{Happening::blast, place}, cause);
    trace_fire(world.resource<TileMap>(), kit::cell_at(place), world.get<Bomb>(bomb).power,
               [&](Cell cell) { set_fire(world, cell, blast, lit); });
  }
  for (const auto [bomb, cause] : lit) {
    world.edit_resource<TileMap>().set(kit::cell_at(world.get<Position>(bomb)), Tile::floor);
    world.destroy(bomb);
  }
}

void burn(Query<const Position, const Shielded*, const demo::Cause*, With<Bomber>> players,
          Flames flames, Res<const TileMap> map, EventWriter<Happening> happenings,
          Commands& commands) {
  players.each([&](Entity player, const Position& feet, const Shielded* shield,
                   const demo::Cause* wall_fell) {
    const std::optional<EventId> blast = shield ? std::nullopt : blast_at(flames, feet);
    if (!blast && map->at(kit::cell_at(feet)) != Tile::wall) return;
    const EventId died =
        happenings.send({Happening::died, feet}, blast.value_or(demo::event_of(wall_fell)));
    commands.run([=](World& world) {
      demo::report(world, PlayerDied{std::string(world.name(player))}, died);
    });
    commands.destroy(player);
  });
}

void clear_rubble(World& world) {
  world.each([&](Entity entity, Rubble& rubble, Position place) {
    if (--rubble.ticks > 0) return;
    world.destroy(entity);
    world.edit_resource<TileMap>().set(kit::cell_at(place), Tile::floor);

    const inlay::Blueprints& blueprints = world.resource<demo::Cast>().blueprints;
    int roll = world.edit_resource<inlay::Random>().below(100);
    for (const std::string& name : blueprints.names()) {
      const PowerUp* const power_up = blueprints.try_get<PowerUp>(name);
      if (power_up && (roll -= power_up->percent) < 0) return void(demo::spawn(world, name, place));
    }
  });
}

void gain_powers(EventReader<kit::PickedUp> picked_up, Query<Bomber, kit::Walker> players,
                 Query<const PowerUp, const Position> items, EventWriter<Happening> happenings,
                 Commands& commands) {
  for (const auto& [pickup, envelope] : picked_up.with_envelopes()) {
    const auto [player, item] = pickup;
    auto& bomber = players.edit<Bomber>(player);
    auto& walker = players.edit<kit::Walker>(player);
    switch (items.get<PowerUp>(item).gift) {
      case Gift::bomb:
        bomber.bombs = std::min(bomber.bombs + 1, most_bombs);
        break;
      case Gift::power:
        bomber.power = std::min(bomber.power + 1, most_power);
        break;
      case Gift::speed:
        walker.speed = std::min(walker.speed + 0.01F, top_speed);
        break;
      case Gift::remote:
        bomber.has_remote = true;
        break;
      case Gift::shield:
        commands.set(player, Shielded{effect_ticks});
        break;
      case Gift::curse:
        commands.set(player, Cursed{effect_ticks});
        break;
    }
    happenings.send({Happening::gained, items.get<Position>(item)}, envelope.id);
  }
}

}  // namespace bomber
