// A bot picks its next cell each time that it reaches one. It flees if fire is coming. Otherwise it
// lays a bomb where that does some good and it can get away, or walks toward such a place.

#include <algorithm>
#include <optional>

#include "bomber/game.hpp"
#include "bomber/systems.hpp"

namespace bomber {
namespace {

constexpr int never = 100'000;
constexpr int fire_ticks = 34;
constexpr int fuse_ticks = 150;

/// By cell: in how many ticks fire or a wall first comes there, and when the last fire has gone.
struct Danger {
  struct Charge {
    Cell cell;
    int power;
    int ticks;
  };

  Danger(const World& world, Entity self, std::optional<Charge> planned = {})
      : map(world.resource<TileMap>()), from(map.tiles.size(), never), until(map.tiles.size(), 0) {
    std::vector<Charge> charges;
    world.each([&](const Bomb& bomb, const Position& place, const Fuse* fuse) {
      if (!map.contains(kit::cell_at(place))) return;
      charges.push_back({kit::cell_at(place), bomb.power,
                         fuse                 ? fuse->ticks
                         : bomb.owner == self ? fuse_ticks
                                              : 60});
    });
    if (planned) charges.push_back(*planned);
    world.each([&](const Flame&, const Position& place, const kit::Lifetime& life) {
      mark(kit::cell_at(place), 0, life.ticks + 4);
    });

    // The soonest goes first, and brings forward those that its fire reaches.
    while (!charges.empty()) {
      for (Charge& charge : charges)
        charge.ticks = std::min(charge.ticks, from[map.offset(charge.cell)]);
      const auto soonest = std::ranges::min_element(charges, {}, &Charge::ticks);
      trace_fire(map, soonest->cell, soonest->power,
                 [&](Cell cell) { mark(cell, soonest->ticks, soonest->ticks + fire_ticks); });
      charges.erase(soonest);
    }
    int ticks = sudden_death_tick - world.resource<Match>().ticks;
    for (const Cell cell : world.resource<Level>().spiral) {
      if (ticks > 120) break;
      mark(cell, std::max(ticks, 0), never);
      ticks += ticks_per_wall;
    }
  }

  void mark(Cell cell, int first, int last) {
    if (!map.contains(cell)) return;
    from[map.offset(cell)] = std::min(from[map.offset(cell)], first);
    until[map.offset(cell)] = std::max(until[map.offset(cell)], last);
  }

  [[nodiscard]] bool is_safe(Cell cell) const { return from[map.offset(cell)] == never; }

  /// Where one can get to from a cell without being caught on the way.
  [[nodiscard]] kit::Distances reach(Cell start, int ticks_per_step) const {
    return {map, {start}, [&](Cell cell, int steps) {
              const std::size_t i = map.offset(cell);
              return map.at(cell) == Tile::floor && ((steps + 1) * ticks_per_step < from[i] ||
                                                     (steps - 1) * ticks_per_step > until[i]);
            }};
  }

  const TileMap& map;
  std::vector<int> from;
  std::vector<int> until;
};

class Mind {
 public:
  Mind(const World& world, Entity self, inlay::Random random)
      : world_(world),
        self_(self),
        random_(random),
        map_(world.resource<TileMap>()),
        bomber_(world.get<Bomber>(self)),
        here_(kit::cell_at(world.get<Position>(self))),
        ticks_per_step_(static_cast<int>(1 / world.get<kit::Walker>(self).speed) + 2),
        danger_(world, self),
        reach_(danger_.reach(here_, ticks_per_step_)),
        worth_(map_.tiles.size()) {
    world.each([&](Entity other, const Bomber&, const Position& feet) {
      if (other != self) rivals_.push_back(kit::cell_at(feet));
    });
    world.each([&](const PowerUp& item, const Position& place) {
      if (map_.contains(kit::cell_at(place)))
        worth_[map_.offset(kit::cell_at(place))] = item.gift == Gift::curse ? -4 : 9;
    });
  }

  /// Sets the buttons, and returns the cell to step to.
  Cell decide(Actions& actions) {
    if (!danger_.is_safe(here_))
      return step_toward(
          best_cell([&](Cell cell) { return std::min(danger_.from[map_.offset(cell)], 1000); }));
    const int laid = bombs_laid(world_, self_);
    actions.secondary = laid != 0;
    // Hesitating now and then keeps bots from moving alike, and lets people win.
    if (random_.chance(0.25)) return here_;
    const bool is_armed = laid < bomber_.bombs && !(bomber_.has_remote && laid != 0);
    const Cell goal = best_cell([&](Cell cell) {
      return !danger_.is_safe(cell) ? -never
                                    : worth_[map_.offset(cell)] + (is_armed ? harm_from(cell) : 0) -
                                          3 * way_to_rival(cell) / 2;
    });
    actions.primary = is_armed && (goal == here_ || threatens_rival()) && harm_from(here_) > 0 &&
                      can_escape_own_bomb();
    if (goal == here_ && !actions.primary && random_.chance(0.1)) return wander();
    return actions.primary ? here_ : step_toward(goal);
  }

 private:
  /// The reachable cell with the most `merit(cell)`, less the steps to it.
  template <class Merit>
  [[nodiscard]] Cell best_cell(Merit merit) const {
    return std::ranges::max(reach_.nearest_first, {}, [&](Cell cell) {
      return merit(cell) - reach_.steps[map_.offset(cell)];
    });
  }

  [[nodiscard]] Cell step_toward(Cell goal) const {
    while (reach_.steps[map_.offset(goal)] > 1) goal = kit::downhill(map_, reach_.steps, goal);
    return goal;
  }

  Cell wander() {
    const Cell cell = random_.pick(reach_.nearest_first);
    return danger_.is_safe(step_toward(cell)) ? step_toward(cell) : here_;
  }

  [[nodiscard]] int way_to_rival(Cell cell) const {
    int least = rivals_.empty() ? 0 : never;
    for (const Cell rival : rivals_)
      least = std::min(least, std::abs(rival.x - cell.x) + std::abs(rival.y - cell.y));
    return least;
  }

  [[nodiscard]] int harm_from(Cell origin) const {
    int harm = 0;
    trace_fire(map_, origin, bomber_.power, [&](Cell cell) {
      if (map_.at(cell) == Tile::crate && danger_.is_safe(cell)) harm += 4;
      if (std::ranges::count(rivals_, cell) != 0) harm += 6;
    });
    return harm;
  }

  [[nodiscard]] bool threatens_rival() const { return way_to_rival(here_) <= 2; }

  [[nodiscard]] bool can_escape_own_bomb() const {
    const Danger then(world_, self_, Danger::Charge{here_, bomber_.power, fuse_ticks});
    return std::ranges::any_of(then.reach(here_, ticks_per_step_).nearest_first,
                               [&](Cell cell) { return then.is_safe(cell); });
  }

  const World& world_;
  Entity self_;
  inlay::Random random_;
  const TileMap& map_;
  Bomber bomber_;
  Cell here_;
  int ticks_per_step_;
  Danger danger_;
  kit::Distances reach_;
  std::vector<int> worth_;
  std::vector<Cell> rivals_;
};

}  // namespace

Actions plan(const World& world, Entity player, Bot& bot) {
  if (!world.has<Bomber, Position, kit::Walker>(player)) return {};
  const Position feet = world.get<Position>(player);
  const float speed = world.get<kit::Walker>(player).speed;
  if (speed <= 0 || !world.resource<TileMap>().contains(kit::cell_at(feet))) return {};
  const std::uint64_t tick = world.resource<inlay::Time>().tick;
  const float left = kit::distance(feet, kit::middle_of(bot.goal));
  const bool is_lost = left > 1.6F || (world.resource<TileMap>().at(bot.goal) != Tile::floor &&
                                       bot.goal != kit::cell_at(feet));
  Actions actions;
  if (is_lost || (left <= speed && (tick + player.index()) % 2 == 0)) {
    bot.goal =
        Mind(world, player, world.resource<inlay::Random>().stream(player, tick)).decide(actions);
  }

  const Position goal = kit::middle_of(bot.goal);
  const int forward = world.has<Cursed>(player) ? -1 : 1;
  const bool is_across = std::abs(goal.x - feet.x) > std::abs(goal.y - feet.y);
  const float way = is_across ? goal.x - feet.x : goal.y - feet.y;
  if (std::abs(way) > speed * 0.6F)
    (is_across ? actions.x : actions.y) = static_cast<std::int8_t>(way > 0 ? forward : -forward);
  return actions;
}

void think(World& world) {
  world.each(
      [&](Entity player, Bot& bot, Actions& actions) { actions = plan(world, player, bot); });
}

}  // namespace bomber
