#include <cmath>
#include <cstdio>
#include <inlay/relation.hpp>
#include <utility>

using inlay::Entity;

struct Local {
  float x;
};
struct Global {
  float x;
};
struct Shield {
  int charge;
};
struct Position {
  float x, y;
};

struct Targets {};
struct DockedAt {
  int bay;
};

template <>
struct inlay::Traits<Targets> : inlay::ToOne<inlay::OnTargetDeath::unlink> {};
template <>
struct inlay::Traits<DockedAt> : inlay::ToOne<inlay::OnTargetDeath::destroy_source> {};

void propagate(inlay::Query<Global, const Local, inlay::Via<inlay::ChildOf, const Global*>> nodes) {
  inlay::each_top_down(nodes, [](Global& global, const Local& local, const Global* parent) {
    global.x = local.x + (parent != nullptr ? parent->x : 0);
  });
}

void shoot(inlay::Query<inlay::Via<Targets, Shield>> shooters) {
  shooters.each([](Shield& targets_shield) { --targets_shield.charge; });
}

std::pair<int, int> tile_of(const Position& p) {
  return {static_cast<int>(std::floor(p.x)), static_cast<int>(std::floor(p.y))};
}

void look(inlay::Index<Position, tile_of> tiles) {
  for (const Entity entity : tiles.find({3, 4})) std::printf("%u is there\n", entity.index());
}

int main() {
  inlay::World world;
  const Entity ship = world.build("ship").with(Local{10}).with(Global{}).spawn();
  const Entity turret = world.build("turret").with(Local{2}).with(Global{}).spawn();
  const Entity station = world.spawn(Position{3.5F, 4.5F}, Shield{5});
  world.spawn(Position{0, 1});

  inlay::set_parent(world, turret, ship);
  std::printf("%d\n", inlay::find_path(world, "ship/turret") == turret);

  inlay::link<Targets>(world, turret, station);
  inlay::link(world, ship, station, DockedAt{7});
  for (const Entity docked : inlay::sources<DockedAt>(world, station)) {
    std::printf("bay %d\n", inlay::find_link<DockedAt>(world, docked, station)->bay);
  }

  inlay::Schedule schedule;
  schedule.add("propagate", propagate);
  schedule.add("shoot", shoot);
  schedule.add("look", look);
  schedule.run(world, 1);
  std::printf("turret at %g, shield %d\n", world.get<Global>(turret).x,
              world.get<Shield>(station).charge);

  const auto depth = [](const Position& p) { return p.y; };
  inlay::each_sorted(world.query<const Position>(), depth,
                     [](const Position& p) { std::printf("drawn at y = %g\n", p.y); });

  world.destroy(station);
  std::printf("%zu left\n", world.size());
}

// Output:
// 1
// bay 7
// 64 is there
// turret at 12, shield 4
// drawn at y = 1
// drawn at y = 4.5
// 1 left
