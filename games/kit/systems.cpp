#include "kit/systems.hpp"

#include <algorithm>
#include <stdexcept>

namespace kit {
namespace {

constexpr float fastest = 0.45F;
constexpr float push_speed = 0.12F;
/// Keeps a square that rests against a tile from counting as inside it.
constexpr float gap = 1.F / 1024;

/// Whether `test(cell)` is true of any cell under a square.
bool any_cell(Position at, float half, auto test) {
  const Cell first = cell_at({at.x - half, at.y - half});
  const Cell last = cell_at({at.x + half, at.y + half});
  return test(first) || test(last) || test(Cell{first.x, last.y}) || test(Cell{last.x, first.y});
}

float toward(float from, float to, float most) { return from + std::clamp(to - from, -most, most); }

/// One square's way through the map, along one axis at a time.
class Mover {
 public:
  Mover(const TileMap& map, Position& position, float half)
      : map_(map), at_(position), half_(half) {}

  [[nodiscard]] bool is_stuck() const {
    return any_cell(at_, half_, [&](Cell cell) { return map_.is_solid(cell); });
  }

  void push_out() {
    const Distances around(map_,
                           {{std::clamp(cell_at(at_).x, 0, map_.width - 1),
                             std::clamp(cell_at(at_).y, 0, map_.height - 1)}},
                           [](Cell, int steps) { return steps <= 8; });
    const auto way_to = [&](Cell cell) {
      return map_.is_solid(cell) ? HUGE_VALF : distance(at_, middle_of(cell));
    };
    const Cell exit = std::ranges::min(around.nearest_first, {}, way_to);
    at_ = {toward(at_.x, middle_of(exit).x, push_speed),
           toward(at_.y, middle_of(exit).y, push_speed)};
  }

  /// If it is stopped and `slides`, it goes sideways toward an opening that it partly faces.
  void move(float Position::* along, float Position::* across, float step, bool slides) {
    Position to = at_;
    to.*along += step;
    if (!any_cell(to, half_, [&](Cell cell) { return blocks(cell); })) {
      at_ = to;
      return;
    }
    const float front = std::floor(to.*along + std::copysign(half_, step));
    at_.*along = step > 0 ? std::max(at_.*along, front - half_ - gap)
                          : std::min(at_.*along, front + 1 + half_ + gap);
    for (const float side : {0.F, -half_, half_}) {
      Position beside = at_;
      beside.*across = std::floor(at_.*across + side) + 0.5F;
      Position ahead = beside;
      ahead.*along = front + 0.5F;
      if (!slides || blocks(cell_at(beside)) || blocks(cell_at(ahead))) continue;
      at_.*across = toward(at_.*across, beside.*across, std::abs(step));
      return;
    }
  }

 private:
  [[nodiscard]] bool blocks(Cell cell) const {
    if (map_.at(cell) != Tile::occupied) return map_.is_solid(cell);
    return !any_cell(at_, half_, [&](Cell under) { return under == cell; });
  }

  const TileMap& map_;
  Position& at_;
  float half_;
};

}  // namespace

void add_types(inlay::Schema& schema) {
  schema.add<Position, Actions, Controller, Velocity, Walker, Collider>();
  schema.add<Lifetime, Pickup, Collector, Menu>();
  schema.add<TileMap>().read_only("width").read_only("height");
  schema.add<PickedUp>().usage(inlay::Usage::event);
}

void take_actions(inlay::EventReader<Actions> inputs,
                  inlay::Query<Actions, const Controller> players, inlay::Res<Menu> menu) {
  bool pause = false;
  bool restart = false;
  for (const auto& [input, envelope] : inputs.with_envelopes()) {
    pause = pause || input.pause;
    restart = restart || input.restart;
    for (auto [entity, actions, controller] : players) {
      if (controller.player == envelope.sender) actions = input;
    }
  }
  const bool restarts = restart && !menu->restart_held;
  *menu = {!restarts && menu->paused != (pause && !menu->pause_held), restarts, pause, restart};
}

void walk(inlay::Query<Velocity, const Actions, const Walker> walkers) {
  walkers.each([](Velocity& velocity, const Actions& actions, const Walker& walker) {
    const Position way{static_cast<float>(actions.x), static_cast<float>(actions.y)};
    const float scale = walker.speed / std::max(distance({}, way), 1.F);
    velocity = {way.x * scale, way.y * scale};
  });
}

void move_among_tiles(inlay::Query<Position, const Velocity, const Collider> movers,
                      inlay::Res<const TileMap> map) {
  if (!map->is_valid())
    throw std::runtime_error("the map's tiles do not match its width and height.");
  movers.each([&](Position& position, const Velocity& velocity, const Collider& collider) {
    Mover mover(*map, position, std::clamp(collider.half, 0.F, 0.49F));
    if (mover.is_stuck()) return mover.push_out();
    mover.move(&Position::x, &Position::y, std::clamp(velocity.x, -fastest, fastest),
               std::abs(velocity.y) < std::abs(velocity.x) / 2);
    mover.move(&Position::y, &Position::x, std::clamp(velocity.y, -fastest, fastest),
               std::abs(velocity.x) < std::abs(velocity.y) / 2);
  });
}

void pick_up(inlay::Query<const Position, inlay::With<Pickup>> items,
             inlay::Neighbours<Position, inlay::With<Collector>> collectors,
             inlay::EventWriter<PickedUp> picked_up, inlay::Commands& commands) {
  constexpr float reach = 0.7F;
  items.each([&](Entity item, const Position& place) {
    Entity taker;
    collectors.within(place, search_radius(reach), [&](Entity collector, Position hands) {
      if (!taker && distance(place, hands) <= reach) taker = collector;
    });
    if (!taker) return;
    picked_up.send({taker, item});
    commands.destroy(item);
  });
}

void expire(inlay::Query<Lifetime> mortals, inlay::Commands& commands) {
  mortals.each([&](Entity entity, Lifetime& life) {
    if (--life.ticks <= 0) commands.destroy(entity);
  });
}

void point(std::int8_t& x, std::int8_t& y, Position from, Position to) {
  const float scale = 127 / std::max(distance(from, to), 0.01F);
  x = static_cast<std::int8_t>((to.x - from.x) * scale);
  y = static_cast<std::int8_t>((to.y - from.y) * scale);
}

}  // namespace kit
