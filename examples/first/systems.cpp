#include <cstdio>
#include <inlay/schedule.hpp>

struct Fuse {
  float seconds;
};

void burn(inlay::Query<Fuse> fuses, inlay::Res<const inlay::Time> time, inlay::Commands& commands) {
  fuses.each([&](inlay::Entity bomb, Fuse& fuse) {
    fuse.seconds -= time->dt;
    if (fuse.seconds <= 0) commands.destroy(bomb);
  });
}

void count(inlay::Query<const Fuse> fuses) { std::printf("%zu left\n", fuses.count()); }

int main() {
  inlay::World world;
  world.spawn(Fuse{1});
  world.spawn(Fuse{2});

  inlay::Schedule schedule;
  schedule.add("burn", burn);
  schedule.add_stage("late");  // the commands of "burn" are applied before this stage
  schedule.add("count", count);
  for (int tick = 0; tick < 2; ++tick) schedule.run(world, 1);
}

// Output:
// 1 left
// 0 left
