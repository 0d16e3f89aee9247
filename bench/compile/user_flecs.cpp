#include <flecs.h>

#include "user_files.hpp"

float bench::play_with_flecs() {
  const flecs::world world;
  const flecs::entity hero = world.entity().set(Place{1, 2}).set(Speed{3, 4});
  const flecs::entity rock = world.entity().set(Place{5, 6});
  hero.set(Stunned{2});
  world.each([](Place& place, const Speed& speed) { place.x += speed.x; });
  world.each([](Speed& speed, const Stunned&) { speed = {}; });
  hero.remove<Stunned>();
  float sum = rock.get<Place>().y;
  rock.destruct();
  world.each([&](const Place& place) { sum += place.x; });
  return sum;
}
