#include <cstdio>
#include <inlay/schedule.hpp>

struct Ball {
  float x, speed;
};

void roll(inlay::Query<Ball> balls, inlay::Res<const inlay::Time> time) {
  balls.each([dt = time->dt](Ball& ball) { ball.x += ball.speed * dt; });
}

int main() {
  inlay::World world;
  world.spawn(Ball{0, 8});

  inlay::FixedStep step(0.25F);  // four ticks a second
  inlay::Schedule fixed;
  fixed.add("roll", roll);

  inlay::Schedule frame({.name = "frame", .counts_ticks = false});
  frame.add("draw", [&step](inlay::Query<const Ball> balls) {
    const float ahead = step.fraction() * step.dt();
    balls.each([&](const Ball& ball) { std::printf("x = %g\n", ball.x + ball.speed * ahead); });
  });

  for (const float seconds : {0.125F, 0.5F}) {  // a game reads these from its clock
    step.run(fixed, world, seconds);            // no tick at first, and then two
    frame.run(world, seconds);
  }
}

// Output:
// x = 1
// x = 5
