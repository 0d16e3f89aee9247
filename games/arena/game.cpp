#include "arena/game.hpp"

#include "arena/systems.hpp"
#include "embedded/arena_xml.hpp"
#include "embedded/foundry_map.hpp"
#include "kit/map_file.hpp"

namespace arena {

/// The Mods that the world's demo::Cast was made from. Like that, it is transient.
struct CastSource {
  std::string mods;
};

}  // namespace arena

template <>
struct inlay::Traits<arena::CastSource> {
  static constexpr bool transient = true;
};

namespace arena {
namespace {

/// The Mods change with an input, a load or a rewind.
void follow_mods(World& world) {
  const std::string& mods = world.resource<Mods>().text;
  if (mods == world.resource<CastSource>().mods) return;
  world.set_resource(demo::Cast{*make_blueprints(mods, Settings{}.mods_name)});
  world.set_resource(CastSource{mods});
}

}  // namespace

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    kit::add_types(all);
    all.add<Look, Health, Hurt, Hero, Ally, Enemy, Weapon, Bullet, Heal, Loot>();
    all.add<Campaign, Waves, Scent, Mods>();
    all.add<Fired>().usage(inlay::Usage::event);
    all.add<Damage>().usage(inlay::Usage::event);
    all.add<Happening>().usage(inlay::Usage::event);
    all.add<demo::Annotated, demo::Cause>();
    return all;
  }();
  return types;
}

inlay::Result<inlay::Blueprints> make_blueprints(const std::string& mods, const std::string& name) {
  inlay::Blueprints all(schema());
  all.add_text(embedded::arena_xml, "arena.xml").value();
  if (const auto added = mods.empty() ? inlay::Result<void>() : all.add_text(mods, name); !added)
    return added.error();
  for (const std::string& each : all.names()) {
    const Weapon* const weapon = all.try_get<Weapon>(each);
    if (weapon && !all.try_get<Bullet>(weapon->bullet)) {
      return inlay::Error(name + ": \"" + each + "\" fires \"" + weapon->bullet +
                          "\", which is not a blueprint with a Bullet.");
    }
    if (all.try_get<Enemy>(each) && !(all.try_get<Health>(each) && all.try_get<Look>(each))) {
      return inlay::Error(name + ": the enemy \"" + each +
                          "\" needs a Health and a Look, or it could not be killed.");
    }
  }
  return all;
}

World new_game(const Settings& settings) {
  const inlay::Blueprints blueprints = *make_blueprints(settings.mods, settings.mods_name);
  const TileMap map = kit::parse_map(
      settings.map_name.empty() ? embedded::foundry_map : settings.map, settings.map_name,
      [&](const std::string& name) { return blueprints.has(name); });
  if (map.marked("player").empty())
    throw std::runtime_error(settings.map_name + ": it has no start for a player, such as 1.");

  Campaign campaign{map, settings.people, settings.allies};
  if (map.marked("gate").empty()) {
    // The farthest cells that can be walked to will do.
    const kit::Distances reach(map, map.marked("player"),
                               [&](Cell cell, int) { return !map.is_solid(cell); });
    for (const Cell cell : std::span(reach.nearest_first).last(reach.nearest_first.size() / 32 + 1))
      campaign.map.markers.push_back({"gate", cell});
  }
  World world;
  world.set_resource(demo::Cast{blueprints});
  world.set_resource(demo::Annotated{});
  world.set_resource(CastSource{settings.mods});
  world.set_resource(Mods{settings.mods});
  world.set_resource(inlay::Time{});
  world.set_resource(inlay::Random{settings.seed});
  world.set_resource(kit::Menu{});
  world.set_resource(std::move(campaign));
  start_game(world);
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  const auto in_play = [&](const char* name, auto system) {
    return rules.add(name, system).run_if(kit::is_running);
  };
  rules.add("follow mods", follow_mods);
  rules.add("take actions", kit::take_actions);
  in_play("send waves", send_waves);
  in_play("spread scent", spread_scent).every(8);
  in_play("hunt", hunt);
  in_play("guide allies", guide_allies);
  in_play("walk", kit::walk);
  in_play("jostle", jostle);
  in_play("move", kit::move_among_tiles);
  in_play("pick up", kit::pick_up);
  in_play("use items", use_items);
  in_play("recover", recover);

  rules.add_stage("combat");
  in_play("fire", fire);
  in_play("fly", fly);
  in_play("strike", strike);
  in_play("bite", bite);
  in_play("take damage", take_damage);
  in_play("expire", kit::expire);
  return rules;
}

}  // namespace arena
