#include <cstdio>
#include <inlay/spatial.hpp>

using inlay::Entity;
using inlay::With;

struct Position {
  float x, y;
};
struct Health {
  int points;
};
struct Medic {};

void heal(inlay::Neighbours<Position, With<Medic>> medics,
          inlay::Query<const Position, Health> patients) {
  patients.par_each([&](const Position& place, Health& health) {
    medics.within(place, 5, [&](const Position&) { health.points += 1; });
  });
}

struct Ball {
  float radius;
};
struct Collision {
  Entity first, second;
};

void collide(inlay::Neighbours<Position, Ball> balls, inlay::EventWriter<Collision> collisions) {
  constexpr float largest_radius = 2;
  balls.pairs(2 * largest_radius, [&](Entity first, const Position& p, const Ball& a, Entity second,
                                      const Position& q, const Ball& b) {
    const float dx = q.x - p.x, dy = q.y - p.y, limit = a.radius + b.radius;
    if (dx * dx + dy * dy <= limit * limit) collisions.send({first, second});
  });
}

struct Transform {
  std::array<float, 3> translation;
  float scale;
};

template <>
struct inlay::Traits<Transform> {
  static auto& coordinates(auto& transform) { return transform.translation; }
};

void search_continuous_space() {
  inlay::World world;
  world.set_resource(inlay::Space<Position>{.reach = 5, .size = {100, 100}, .periodic = true});
  world.spawn(Position{1, 50}, Medic{});
  const Entity patient = world.spawn(Position{98, 50}, Health{7});
  world.spawn(Position{1, 10}, Ball{2});
  world.spawn(Position{99, 10}, Ball{1});
  world.spawn(Position{4.5F, 10}, Ball{1});

  inlay::Schedule schedule;
  schedule.add("heal", heal);
  schedule.add("collide", collide);
  schedule.add("count", [](inlay::EventReader<Collision> collisions) {
    std::printf("%zu collision\n", collisions.size());
    collisions.skip();
  });
  schedule.run(world, 1);
  std::printf("%d points\n", world.get<Health>(patient).points);

  const inlay::Neighbours<Position, Health> wounded(world);
  wounded.nearest({1, 50}, 1, [](Entity, const Position& place, const Health& health) {
    std::printf("%d points at x = %g\n", health.points, place.x);
  });

  world.spawn(Transform{{1, 2, 3}, 1});
  world.spawn(Transform{{1, 2, 4}, 1});
  inlay::Neighbours<Transform>(world).pairs(1.5, [](Entity, Entity) { std::puts("a close pair"); });
}

struct Cell {
  int x, y;
};
struct Rabbit {};

void search_a_grid() {
  inlay::World world;
  inlay::Random random{1};
  const inlay::GridSpace<Cell> field{.size = {20, 20}};
  world.set_resource(field);

  const inlay::Grid<Cell, With<Rabbit>> rabbits(world);
  for (int i = 0; i < 100; ++i) world.spawn(Rabbit{}, rabbits.random_empty(random));

  int seen = 0;
  rabbits.around({10, 10}, inlay::moore(2), [&](const Cell&) { ++seen; });
  const Cell step = field.random_around({10, 10}, inlay::von_neumann(), random);
  if (const Entity prey = rabbits.first(step)) world.destroy(prey);
  std::printf("%d rabbits seen, and %zu left\n", seen, world.size());
}

int main() {
  search_continuous_space();
  search_a_grid();
}

// Output:
// 1 collision
// 8 points
// 8 points at x = -2
// a close pair
// 8 rabbits seen, and 100 left
