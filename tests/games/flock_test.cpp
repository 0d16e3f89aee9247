#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "flock/flock.hpp"

namespace flock {
namespace {

struct Bird {
  Position place;
  Heading heading;
};

std::vector<Bird> birds_of(const inlay::World& world) {
  std::vector<Bird> birds;
  world.each([&](const Position& place, const Heading& way) { birds.push_back({place, way}); });
  return birds;
}

/// Where one of the birds heads next, found by looking at every other.
Heading next_heading(const Bird& bird, const std::vector<Bird>& birds, const Rules& rules,
                     double side) {
  Heading turn{0, 0};
  int seen = 0;
  for (const Bird& other : birds) {
    const double x = std::remainder(other.place.x - bird.place.x, side);
    const double y = std::remainder(other.place.y - bird.place.y, side);
    const double gap = std::hypot(x, y);
    if (&other == &bird || gap > rules.sight) continue;
    const double pull = rules.cohere - (gap < rules.separation ? rules.separate : 0);
    turn.x += pull * x + rules.match * other.heading.x;
    turn.y += pull * y + rules.match * other.heading.y;
    ++seen;
  }
  if (seen == 0) return bird.heading;
  const Heading sum{bird.heading.x + turn.x / seen, bird.heading.y + turn.y / seen};
  const double length = std::hypot(sum.x, sum.y);
  return {sum.x / length, sum.y / length};
}

TEST(Flock, EveryBirdSteersByTheLastTicksStateOfThoseInSight) {
  // In the wider sky, some birds see no other.
  for (const double area_per_bird : {20.0, 600.0}) {
    inlay::World world = new_flock({.birds = 200, .area_per_bird = area_per_bird});
    inlay::Schedule schedule = make_rules(2);
    const Rules rules = world.resource<Rules>();
    const double side = world.resource<Sky>().size[0];
    for (int tick = 0; tick < 10; ++tick) {
      const std::vector<Bird> before = birds_of(world);
      schedule.run(world, 1);
      const std::vector<Bird> after = birds_of(world);
      ASSERT_EQ(after.size(), 200U);
      for (std::size_t i = 0; i < after.size(); ++i) {
        const Heading way = next_heading(before[i], before, rules, side);
        const auto [from, to] = std::pair(before[i].place, after[i].place);
        ASSERT_NEAR(after[i].heading.x, way.x, 1e-9) << tick << ' ' << i;
        ASSERT_NEAR(after[i].heading.y, way.y, 1e-9) << tick << ' ' << i;
        ASSERT_NEAR(std::remainder(to.x - from.x, side), rules.speed * way.x, 1e-9);
        ASSERT_NEAR(std::remainder(to.y - from.y, side), rules.speed * way.y, 1e-9);
      }
    }
  }
}

TEST(Flock, IsAsDenseWithManyBirdsAsWithFew) {
  for (const std::uint32_t count : {1000U, 4000U, 16'000U}) {
    const inlay::World world = new_flock({.birds = count});
    const Sky& sky = world.resource<Sky>();
    EXPECT_EQ(world.size(), count);
    EXPECT_NEAR(sky.size[0] * sky.size[1] / count, 56.25, 1e-9);

    const inlay::Neighbours<Position> birds(world);
    double pairs = 0;
    birds.pairs(Rules{}.sight, [&](inlay::Entity, inlay::Entity) { ++pairs; });
    // A bird's circle of sight holds this many others if they are spread evenly.
    EXPECT_NEAR(2 * pairs / count, 12.57, 0.6) << count;
  }
}

TEST(Flock, BirdsStayInsideTheSkyAtAnySpeed) {
  for (const double speed : {1.0, 1000.0}) {
    inlay::World world = new_flock({.birds = 50, .rules = {.speed = speed}});
    inlay::Schedule schedule = make_rules(1);
    const double side = world.resource<Sky>().size[0];
    for (int tick = 0; tick < 200; ++tick) {
      schedule.run(world, 1);
      for (const auto& [place, heading] : birds_of(world)) {
        ASSERT_TRUE(place.x >= 0 && place.x < side && place.y >= 0 && place.y < side) << tick;
      }
    }
  }
}

}  // namespace
}  // namespace flock
