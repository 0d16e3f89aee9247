#include <cstdio>
#include <inlay/schedule.hpp>

struct Health {
  int points;
};

void update_bars(inlay::Query<const Health, inlay::Changed<Health>> changed) {
  changed.each([](const Health& health) { std::printf("Changed: %d\n", health.points); });
}

int main() {
  inlay::World world;
  const inlay::Entity knight = world.spawn(Health{10});
  world.on_change<Health>([](inlay::World& same, inlay::Entity entity) {
    std::printf("on_change: %d\n", same.get<Health>(entity).points);
  });

  inlay::Schedule schedule;
  schedule.add("update bars", update_bars);
  schedule.run(world, 1);  // on a system's first run, every value is new

  world.set(knight, Health{7});            // the observer runs inside this call
  world.edit<Health>(knight).points -= 2;  // the observer does not run
  schedule.run(world, 1);                  // the system sees the knight once
  schedule.run(world, 1);                  // nothing has changed
}

// Output:
// Changed: 10
// on_change: 7
// Changed: 5
