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
  others.within(from, kit::search_radius(range), [&](const Position& place) {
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

}  // namespace

void spread_scent(Query<const Position, With<Hero>> heroes, Res<const TileMap> map,
                  Res<Scent> scent) {
  scent->steps = steps_to(heroes, *map);
}

void hunt(Query<Actions, const Enemy, const Position> enemies,
          Neighbours<Position, With<Hero>> heroes, Res<const TileMap> map, Res<const Scent> scent) {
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

void guide_allies(Query<Actions, const Position, With<Ally>> allies,
                  Query<const Position, With<Enemy>> all_enemies,
                  Neighbours<Position, With<Enemy>> enemies, Neighbours<Position, Bullet> bullets,
                  Neighbours<Position, With<kit::Pickup>> items, Res<const TileMap> map) {
  allies.each([&](Actions& actions, const Position& feet) {
    Position away;
    const auto avoid = [&](Position place, float range, float weight) {
      const float gap = kit::distance(feet, place) + 0.05F;
      if (gap < range)
        away = {away.x + weight * (feet.x - place.x) / (gap * gap),
                away.y + weight * (feet.y - place.y) / (gap * gap)};
    };
    enemies.within(feet, 4, [&](Position place) { avoid(place, 4, 1); });
    bullets.within(feet, 1.4, [&](Position place, const Bullet& bullet) {
      if (!bullet.is_friendly) avoid(place, 1.4F, 0.7F);
    });
    const bool is_threatened = kit::distance({}, away) > 0;
    for (const Cell direction : kit::directions) {
      if (const Cell beside = kit::cell_at(feet) + direction; map->is_solid(beside))
        avoid(kit::middle_of(beside), 2, 0.35F);
    }

    actions = {};
    const std::optional<Position> foe = nearest_in_sight(enemies, *map, feet);
    if (foe) kit::point(actions.aim_x, actions.aim_y, feet, *foe);
    if (is_threatened) {
      // Partly sideways, so that it circles and is not backed into a corner.
      kit::point(actions.x, actions.y, {}, {away.x - 0.6F * away.y, away.y + 0.6F * away.x});
    } else if (const auto item = nearest_in_sight(items, *map, feet, 9)) {
      kit::point(actions.x, actions.y, feet, *item);
    } else if (!foe && !all_enemies.empty()) {
      follow(*map, steps_to(all_enemies, *map), feet, actions);
    }
  });
}

void jostle(Query<kit::Velocity, const Position, With<Enemy>> enemies,
            Neighbours<Position, With<Enemy, kit::Velocity>> crowd, Res<const TileMap> map) {
  constexpr float push = 0.03F;
  enemies.each([&](Entity self, kit::Velocity& velocity, const Position& place) {
    const Cell cell = kit::cell_at(place);
    if (!map->contains(cell)) return;
    // Each is pushed from the last one before it in its cell, whose diagonal is below 1.5.
    std::optional<Position> other;
    crowd.within(place, 1.5, [&](Entity enemy, Position at) {
      if (enemy.index() < self.index() && kit::cell_at(at) == cell) other = at;
    });
    if (!other) return;
    const float gap = kit::distance(place, *other) + 0.001F;
    velocity = {velocity.x + push * (place.x - other->x + 0.001F) / gap,
                velocity.y + push * (place.y - other->y) / gap};
  });
}

}  // namespace arena
