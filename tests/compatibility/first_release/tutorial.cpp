#include <cstdio>
#include <inlay/inlay.hpp>

struct Position {
  float x, y;
};
struct Velocity {
  float x, y;
};
struct Health {
  int points;
};
struct Frozen {};
struct Score {
  int kills;
};
struct Damage {
  inlay::Entity target;
  int points;
};

using inlay::Entity;

void move(inlay::Query<Position, const Velocity, inlay::Without<Frozen>> movers,
          inlay::Res<const inlay::Time> time) {
  movers.each([dt = time->dt](Position& p, const Velocity& v) { p.x += v.x * dt; });
}

void hurt(inlay::EventReader<Damage> hits, inlay::Query<Health> living, inlay::Res<Score> score,
          inlay::Commands& commands) {
  for (const Damage& hit : hits) {
    Health* health = living.try_edit<Health>(hit.target);
    if (health == nullptr || health->points <= 0) continue;
    health->points -= hit.points;
    if (health->points > 0) continue;
    commands.destroy(hit.target);
    ++score->kills;
  }
}

int main() {
  inlay::World world;
  const Entity rat = world.spawn(Position{0, 0}, Velocity{1, 0}, Health{3});
  const Entity hero = world.build("hero").with(Position{4, 2}).with<Frozen>().spawn();
  world.spawn_many(1000, Position{}, Velocity{0, 1});

  world.set(hero, Health{10});           // adds or replaces
  world.edit<Health>(hero).points -= 1;  // throws if there is none
  world.remove<Frozen>(hero);            // false if there is none
  if (const Health* health = world.try_get<Health>(hero)) std::printf("%d\n", health->points);

  world.each([](Position& p, const Velocity& v) { p.y += v.y; });

  for (auto [entity, health] : world.query<const Health, inlay::Without<Velocity>>()) {
    if (health.points > 5) world.set(entity, Velocity{2, 0});
  }

  world.set_resource(Score{0});

  inlay::Schedule schedule;
  schedule.add("move", move);
  schedule.add("hurt", hurt);

  const inlay::Snapshot before = world.snapshot();
  world.send(Damage{rat, 5});
  schedule.run(world, 1.0F / 60);
  std::printf("%d kill, %zu left\n", world.resource<Score>().kills, world.size());

  world.restore(before);
  std::printf("the rat is %s\n", world.alive(rat) ? "back" : "gone");
}

// Output:
// 9
// 1 kill, 1001 left
// the rat is back
