#include <entt/entity/registry.hpp>

#include "user_files.hpp"

float bench::play_with_entt() {
  entt::registry registry;
  const entt::entity hero = registry.create();
  registry.emplace<Place>(hero, 1.0F, 2.0F);
  registry.emplace<Speed>(hero, 3.0F, 4.0F);
  const entt::entity rock = registry.create();
  registry.emplace<Place>(rock, 5.0F, 6.0F);
  registry.emplace<Stunned>(hero, 2);
  registry.view<Place, const Speed>().each(
      [](Place& place, const Speed& speed) { place.x += speed.x; });
  registry.view<Speed, const Stunned>().each([](Speed& speed, const Stunned&) { speed = {}; });
  registry.remove<Stunned>(hero);
  float sum = registry.get<Place>(rock).y;
  registry.destroy(rock);
  registry.view<const Place>().each([&](const Place& place) { sum += place.x; });
  return sum;
}
