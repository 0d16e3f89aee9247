#include <inlay/core.hpp>

#include "user_files.hpp"

float bench::play_with_inlay() {
  inlay::World world;
  const inlay::Entity hero = world.spawn(Place{1, 2}, Speed{3, 4});
  const inlay::Entity rock = world.spawn(Place{5, 6});
  world.set(hero, Stunned{2});
  world.each([](Place& place, const Speed& speed) { place.x += speed.x; });
  world.each([](Speed& speed, const Stunned&) { speed = {}; });
  world.remove<Stunned>(hero);
  float sum = world.get<Place>(rock).y;
  world.destroy(rock);
  world.each([&](const Place& place) { sum += place.x; });
  return sum;
}
