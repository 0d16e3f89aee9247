#include <algorithm>

#include "arena/systems.hpp"

namespace arena {
namespace {

constexpr int rest_ticks = 150;
constexpr int mourning_ticks = 360;

/// One that the wave may have and can still afford, or else nothing.
std::string choose_enemy(World& world, const Waves& waves) {
  std::vector<std::string> names = blueprints_of(world).names();
  std::erase_if(names, [&](const std::string& name) {
    const Enemy* const enemy = blueprints_of(world).try_get<Enemy>(name);
    return !enemy || enemy->first_wave > waves.number || enemy->cost > waves.budget;
  });
  return names.empty() ? "" : world.edit_resource<inlay::Random>().pick(names);
}

}  // namespace

void start_game(World& world) {
  for (const Entity entity : world.query<>().entities()) world.destroy(entity);
  const Campaign& campaign = world.resource<Campaign>();
  TileMap map = campaign.map;
  for (const kit::Marker& marker : map.markers) {
    if (marker.name == "maybe crate")
      map.set(marker.cell, world.edit_resource<inlay::Random>().chance(0.5) ? kit::Tile::crate
                                                                            : kit::Tile::floor);
    if (blueprints_of(world).has(marker.name))
      world.remove<kit::Lifetime>(demo::spawn(world, marker.name, kit::middle_of(marker.cell)));
  }
  const std::vector<Cell> starts = map.marked("player");
  for (int i = 0; i < campaign.people + campaign.allies; ++i) {
    const auto index = static_cast<std::size_t>(i);
    const Entity hero = demo::spawn(world, "hero", kit::middle_of(starts[index % starts.size()]));
    demo::name_player(world, hero, index + 1);
    i < campaign.people ? world.set(hero, kit::Controller{static_cast<inlay::PeerId>(i + 1)})
                        : world.set(hero, Ally{});
  }
  world.set_resource(Scent{std::vector(map.tiles.size(), kit::Distances::unreachable)});
  world.set_resource(std::move(map));
  world.set_resource(Waves{.waiting = rest_ticks});
}

void send_waves(World& world) {
  Waves& waves = world.edit_resource<Waves>();
  if (!waves.is_over && world.query<With<Hero>>().empty()) {
    waves.is_over = true;
    waves.waiting = mourning_ticks;
  }
  if (waves.score > world.resource<Campaign>().best_score)
    world.edit_resource<Campaign>().best_score = waves.score;
  if (world.resource<kit::Menu>().restart || (waves.is_over && --waves.waiting <= 0))
    return start_game(world);
  if (waves.is_over || (waves.budget == 0 && !world.query<With<Enemy>>().empty()) ||
      --waves.waiting > 0)
    return;

  if (waves.budget == 0) {
    ++waves.number;
    waves.budget = (6 + 5 * waves.number + waves.number * waves.number) *
                   (1 + static_cast<int>(world.query<With<Hero>>().count())) / 2;
    world.send(Happening{Happening::wave, {}});
  }
  if (const std::string name = choose_enemy(world, waves); !name.empty()) {
    const std::vector<Cell> gates = world.resource<TileMap>().marked("gate");
    const Entity enemy =
        demo::spawn(world, name, kit::middle_of(world.edit_resource<inlay::Random>().pick(gates)));
    waves.budget -= std::max(world.get<Enemy>(enemy).cost, 1);
  } else {
    waves.budget = 0;
  }
  waves.waiting = waves.budget > 0 ? std::max(34 - 2 * waves.number, 8) : rest_ticks;
}

}  // namespace arena
