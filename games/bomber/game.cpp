#include "bomber/game.hpp"

#include <algorithm>

#include "bomber/systems.hpp"
#include "embedded/bomber_xml.hpp"
#include "embedded/classic_map.hpp"
#include "kit/map_file.hpp"

namespace bomber {
namespace {

/// Every cell that is not a wall, from the outside in.
std::vector<Cell> spiral_of(const TileMap& map) {
  std::vector<Cell> spiral;
  Cell cell{-1, 0};
  Cell heading{1, 0};
  for (int length = map.width, next = map.height - 1; length > 0;
       length = std::exchange(next, length - 1)) {
    for (int i = 0; i < length; ++i) {
      if (map.at(cell = cell + heading) != Tile::wall) spiral.push_back(cell);
    }
    heading = {-heading.y, heading.x};
  }
  return spiral;
}

bool is_playing(Res<const kit::Menu> menu, Res<const Match> match) {
  return !menu->paused && match->phase == Phase::playing;
}

}  // namespace

const inlay::Schema& schema() {
  static const inlay::Schema types = [] {
    inlay::Schema all;
    kit::add_types(all);
    all.add<Bomber, Bot, Bomb, Fuse, Flame, Rubble, PowerUp, Shielded, Cursed, Match, Level>();
    all.add<Happening>().usage(inlay::Usage::event);
    all.add<BombLaid>().usage(inlay::Usage::event);
    all.add<PlayerDied>().usage(inlay::Usage::event);
    all.add<demo::Annotated, demo::Cause>();
    return all;
  }();
  return types;
}

World new_game(const Settings& settings) {
  inlay::Blueprints blueprints(schema());
  blueprints.add_text(embedded::bomber_xml, "bomber.xml").value();
  const auto is_power_up = [&](const std::string& name) {
    return blueprints.try_get<PowerUp>(name) != nullptr;
  };
  const TileMap map =
      kit::parse_map(settings.map_name.empty() ? embedded::classic_map : settings.map,
                     settings.map_name, is_power_up);
  const int starts = std::min(static_cast<int>(map.marked("player").size()), most_players);
  if (const int needed = std::max(settings.people + settings.bots, 2); starts < needed) {
    throw std::runtime_error(settings.map_name + ": it has starts for " + std::to_string(starts) +
                             " players, and " + std::to_string(needed) + " are needed.");
  }

  Match match{.wins_needed = settings.wins_needed};
  std::fill_n(match.seats.begin(), settings.people, Seat::person);
  std::fill_n(match.seats.begin() + starts - settings.bots, settings.bots, Seat::bot);
  World world;
  world.set_resource(demo::Cast{blueprints});
  world.set_resource(demo::Annotated{});
  world.set_resource(inlay::Time{});
  world.set_resource(inlay::Random{settings.seed});
  world.set_resource(kit::Menu{});
  world.set_resource(Level{map, spiral_of(map)});
  world.set_resource(match);
  start_round(world);
  return world;
}

inlay::Schedule make_rules(std::size_t threads) {
  inlay::Schedule rules({.threads = threads});
  const auto in_play = [&](const char* name, auto system) {
    rules.add(name, system).run_if(is_playing);
  };
  rules.add("seat peers", seat_peers);
  rules.add("take actions", kit::take_actions);
  rules.add("keep score", keep_score).run_if(kit::is_running);
  in_play("think", think);
  in_play("lay bombs", lay_bombs);
  in_play("walk", kit::walk);
  in_play("reverse the cursed", reverse_the_cursed);
  in_play("move", kit::move_among_tiles);
  in_play("pick up", kit::pick_up);
  in_play("gain powers", gain_powers);
  rules.add("expire", kit::expire).run_if(kit::is_running);

  rules.add_stage("fire");
  in_play("drop walls", drop_walls);
  in_play("clear rubble", clear_rubble);
  in_play("explode", explode);
  in_play("burn", burn);
  in_play("shields wear off", wear_off<Shielded>);
  in_play("curses wear off", wear_off<Cursed>);
  return rules;
}

}  // namespace bomber
