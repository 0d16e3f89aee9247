#include <algorithm>

#include "bomber/systems.hpp"

namespace bomber {
namespace {

constexpr int rubble_ticks = 28;

/// Burns one cell, and lists any bomb there in `lit`.
void set_fire(World& world, Cell cell, std::vector<Entity>& lit) {
  const Position place = kit::middle_of(cell);
  const auto is_here = [&](Entity entity) {
    return kit::cell_at(world.get<Position>(entity)) == cell;
  };
  if (world.resource<TileMap>().at(cell) == Tile::crate) {
    if (std::ranges::any_of(world.query<With<Rubble>>().entities(), is_here)) return;
    world.spawn(Rubble{rubble_ticks}, place);
    world.send(Happening{Happening::broke, place});
    return;
  }
  demo::spawn(world, "flame", place);
  for (const Entity item : world.query<With<PowerUp>>().entities()) {
    if (is_here(item)) world.destroy(item);
  }
  for (const Entity bomb : world.query<With<Bomb>>().entities()) {
    if (is_here(bomb) && std::ranges::count(lit, bomb) == 0) lit.push_back(bomb);
  }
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
        world.send(Happening{Happening::laid, feet});
      });
}

void explode(World& world) {
  std::vector<Entity> lit;
  world.each([&](Entity entity, const Bomb& bomb, const Position& place, Fuse* fuse) {
    const Actions* const owner = world.try_get<Actions>(bomb.owner);
    bool goes_off = fuse ? --fuse->ticks <= 0 : !owner || owner->secondary;
    world.each([&](const Flame&, const Position& fire) {
      goes_off = goes_off || kit::cell_at(fire) == kit::cell_at(place);
    });
    if (goes_off) lit.push_back(entity);
  });

  // The list grows as the chain spreads. The map changes only afterwards, so order does not matter.
  for (std::size_t i = 0; i < lit.size(); ++i) {
    trace_fire(world.resource<TileMap>(), kit::cell_at(world.get<Position>(lit[i])),
               world.get<Bomb>(lit[i]).power, [&](Cell cell) { set_fire(world, cell, lit); });
  }
  for (const Entity bomb : lit) {
    const Position place = world.get<Position>(bomb);
    world.edit_resource<TileMap>().set(kit::cell_at(place), Tile::floor);
    world.send(Happening{Happening::blast, place});
    world.destroy(bomb);
  }
}

void burn(Query<const Position, const Shielded*, With<Bomber>> players,
          Query<const Position, With<Flame>> flames, Res<const TileMap> map,
          EventWriter<Happening> happenings, Commands& commands) {
  players.each([&](Entity player, const Position& feet, const Shielded* shield) {
    bool dies = map->at(kit::cell_at(feet)) == Tile::wall;
    flames.each([&](const Position& fire) {
      dies = dies || (!shield && kit::cell_at(fire) == kit::cell_at(feet));
    });
    if (!dies) return;
    happenings.send({Happening::died, feet});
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
  for (const auto& [player, item] : picked_up) {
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
    happenings.send({Happening::gained, items.get<Position>(item)});
  }
}

}  // namespace bomber
