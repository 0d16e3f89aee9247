#include <random>

#include "core/components.hpp"
#include "support/expect_error.hpp"

namespace {

using inlay::Entity;
using inlay::World;

TEST(Names, AreFoundAsAScanWouldFindThemAfterAnyChange) {
  World world;
  std::mt19937 random(1);
  // A few names are common, and most are rare.
  const auto pick_name = [&] { return std::to_string(random() % (random() % 2 == 0 ? 3 : 500)); };
  Entities all = {world.spawn()};
  inlay::Snapshot saved = world.snapshot();
  for (int step = 0; step < 3000; ++step) {
    const Entity entity = all[random() % all.size()];
    const auto choice = random() % 200;
    if (choice < 100) {
      all.push_back(world.build(pick_name()).spawn());
    } else if (choice < 160) {
      if (world.alive(entity)) world.set_name(entity, choice < 150 ? pick_name() : "");
    } else if (choice < 195) {
      world.destroy(entity);
    } else if (choice < 198) {
      saved = world.snapshot();
    } else if (choice < 199) {
      world.restore(saved);
    } else {
      world.shrink_to_fit();
    }
    if (step == 1000) world.spawn_many(20'000, inlay::Disabled{});
    if (random() % 3 != 0) continue;
    const std::string name = pick_name();
    Entity lowest;
    world.each([&](Entity each) {
      if (!lowest && world.name(each) == name) lowest = each;
    });
    ASSERT_EQ(world.find(name), lowest) << "at step " << step;
  }
}

TEST(Names, AreNotFoundInAWorldThatWasMovedFrom) {
  World world;
  const Entity hero = world.build("hero").spawn();
  EXPECT_EQ(world.find("hero"), hero);
  const World heir = std::move(world);
  EXPECT_FALSE(world.find("hero"));  // NOLINT(bugprone-use-after-move)
  EXPECT_EQ(heir.find("hero"), hero);
}

}  // namespace
