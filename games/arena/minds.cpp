#include <algorithm>
#include <optional>

#include "arena/systems.hpp"

namespace arena {
namespace {

constexpr float sight = 14;

/// The place of the nearest match that can be seen from `from`.
template <class Others>
std::optional<Position> nearest_in_sight(const Others& others, const TileMap& map, Position from,
                                         float range = sight) {
  std::optional<Position> found;
  others.each([&](const Position& place) {
    if (kit::distance(from, place) >= range || !map.is_clear(from, place)) return;
    range = kit::distance(from, place);
    found = place;
  });
  return found;
}

template <class Goals>
std::vector<std::int32_t> steps_to(const Goals& goals, const TileMap& map) {
  std::vector<Cell> cells;
  goals.each([&](const Position& place) { cells.push_back(kit::cell_at(place)); });
  return kit::Distances(map, cells, [&](Cell cell, int) { return !map.is_solid(cell); }).steps;
}

void follow(const TileMap& map, const std::vector<std::int32_t>& steps, Position from,
            Actions& actions) {
  kit::point(actions.x, actions.y, from,
             kit::middle_of(kit::downhill(map, steps, kit::cell_at(from))));
}

/// Backs away from all that is near, fetches what lies about, and otherwise seeks the enemy.
Actions ally_actions(const World& world, Position feet) {
  const TileMap& map = world.resource<TileMap>();
  const auto enemies = world.query<const Position, With<Enemy>>();
  Position away;
  const auto avoid = [&](Position place, float range, float weight) {
    const float gap = kit::distance(feet, place) + 0.05F;
    if (gap < range)
      away = {away.x + weight * (feet.x - place.x) / (gap * gap),
              away.y + weight * (feet.y - place.y) / (gap * gap)};
  };
  enemies.each([&](const Position& place) { avoid(place, 4, 1); });
  world.each([&](const Bullet& bullet, const Position& place) {
    avoid(place, bullet.is_friendly ? 0 : 1.4F, 0.7F);
  });
  const bool is_threatened = kit::distance({}, away) > 0;
  for (const Cell direction : kit::directions) {
    if (const Cell beside = kit::cell_at(feet) + direction; map.is_solid(beside))
      avoid(kit::middle_of(beside), 2, 0.35F);
  }

  Actions actions;
  const std::optional<Position> foe = nearest_in_sight(enemies, map, feet);
  if (foe) kit::point(actions.aim_x, actions.aim_y, feet, *foe);
  if (is_threatened) {
    // Partly sideways, so that it circles and is not backed into a corner.
    kit::point(actions.x, actions.y, {}, {away.x - 0.6F * away.y, away.y + 0.6F * away.x});
  } else if (const auto item =
                 nearest_in_sight(world.query<const Position, With<kit::Pickup>>(), map, feet, 9)) {
    kit::point(actions.x, actions.y, feet, *item);
  } else if (!foe && !enemies.empty()) {
    follow(map, steps_to(enemies, map), feet, actions);
  }
  return actions;
}

}  // namespace

void spread_scent(Query<const Position, With<Hero>> heroes, Res<const TileMap> map,
                  Res<Scent> scent) {
  scent->steps = steps_to(heroes, *map);
}

void hunt(Query<Actions, const Enemy, const Position> enemies,
          Query<const Position, With<Hero>> heroes, Res<const TileMap> map,
          Res<const Scent> scent) {
  enemies.par_each([&](Actions& actions, const Enemy& enemy, const Position& place) {
    actions = {};
    const std::optional<Position> prey = nearest_in_sight(heroes, *map, place);
    const float gap = prey ? kit::distance(place, *prey) : sight;
    if (prey) kit::point(actions.aim_x, actions.aim_y, place, *prey);
    if (prey && gap <= enemy.range) return;
    gap < 4 ? kit::point(actions.x, actions.y, place, *prey)
            : follow(*map, scent->steps, place, actions);
  });
}

void guide_allies(World& world) {
  world.each([&](const Ally&, Actions& actions, const Position& feet) {
    actions = ally_actions(world, feet);
  });
}

void jostle(Query<kit::Velocity, const Position, With<Enemy>> enemies, Res<const TileMap> map) {
  constexpr float push = 0.03F;
  // Each is pushed from the last one that was found in its cell.
  std::vector<std::optional<Position>> last_in(map->tiles.size());
  enemies.each([&](kit::Velocity& velocity, const Position& place) {
    if (!map->contains(kit::cell_at(place))) return;
    const std::optional<Position> other =
        std::exchange(last_in[map->offset(kit::cell_at(place))], place);
    if (!other) return;
    const float gap = kit::distance(place, *other) + 0.001F;
    velocity = {velocity.x + push * (place.x - other->x + 0.001F) / gap,
                velocity.y + push * (place.y - other->y) / gap};
  });
}

}  // namespace arena
