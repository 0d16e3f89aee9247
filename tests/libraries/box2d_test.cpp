#include <gtest/gtest.h>

#include <functional>
#include <inlay/dynamic.hpp>
#include <inlay/io.hpp>
#include <set>
#include <stdexcept>

#include "physics.hpp"

namespace box2d_test {

using inlay::Entity;
using physics::Body;
using physics::Collider;
using physics::Motion;

class Box2d : public testing::Test {
 protected:
  Box2d() {
    physics::add_types(schema_);
    world_.spawn(Motion{.position = {0, -1}}, Collider{.type = b2_staticBody, .half_size = {9, 1}});
    lower_ = world_.spawn(Motion{.position = {0, 0.5F}}, Collider{});
    upper_ = world_.spawn(Motion{.position = {0, 1.5F}}, Collider{});
    play(1);
  }

  void play(int ticks) {
    for (int i = 0; i < ticks; ++i) physics_.step(1.0F / 60);
  }

  /// How many bodies Box2D has, once it is checked that they are just those that entities point to.
  std::size_t bodies() {
    std::multiset<const b2Body*> made;
    std::multiset<const b2Body*> held;
    for (const b2Body* body = physics_.box2d().GetBodyList(); body; body = body->GetNext()) {
      made.insert(body);
    }
    world_.each([&](const Body& body, const inlay::Disabled*) { held.insert(body.pointer); });
    EXPECT_EQ(made, held);
    return made.size();
  }

  float height(Entity entity) { return world_.get<Motion>(entity).position.y; }

  inlay::Schema schema_;
  inlay::World world_;
  physics::Physics physics_{world_, {0, -10}};
  Entity lower_;
  Entity upper_;
};

TEST_F(Box2d, ABodyGoesWithItsEntityOrItsComponents) {
  world_.disable(upper_);
  EXPECT_EQ(bodies(), 2U);
  world_.enable(upper_);
  play(1);
  EXPECT_EQ(bodies(), 3U);
  world_.remove<Collider>(upper_);
  EXPECT_EQ(bodies(), 2U);
  world_.destroy(lower_);
  EXPECT_EQ(bodies(), 1U);
  world_.clear();
  EXPECT_EQ(bodies(), 0U);
}

TEST_F(Box2d, NoBodyIsLeftOrLostByALoadOrARestore) {
  const std::string save = *inlay::save_bytes(world_, schema_);
  const inlay::Snapshot snapshot = world_.snapshot();
  const std::function<void()> ways_back[] = {
      [&] { inlay::load_bytes(world_, schema_, save).value(); },
      [&] { inlay::load_bytes(world_, schema_, save, {.keep_transients = true}).value(); },
      [&] { world_.restore(snapshot); }};
  for (const auto& go_back : ways_back) {
    world_.destroy(lower_);
    world_.spawn_many(3, Motion{.position = {5, 5}}, Collider{});
    play(30);
    EXPECT_FALSE(inlay::load_bytes(world_, schema_, save.substr(0, 40)));
    EXPECT_EQ(bodies(), 5U);
    go_back();
    EXPECT_EQ(bodies(), 0U);
    play(30);
    EXPECT_EQ(bodies(), 3U);
    EXPECT_NEAR(height(upper_), 1.5, 0.1);
  }
}

TEST_F(Box2d, ABodyThatWasSavedAsleepFallsWhenItsSupportGoes) {
  play(120);
  ASSERT_FALSE(world_.get<Body>(upper_).pointer->IsAwake());
  inlay::load_bytes(world_, schema_, *inlay::save_bytes(world_, schema_)).value();
  world_.destroy(lower_);
  play(60);
  EXPECT_NEAR(height(upper_), 0.5, 0.1);
}

TEST_F(Box2d, AHotReloadOfOtherTypesLeavesTheBodiesAlone) {
  inlay::dynamic::set(world_, upper_, **schema_.define("Mana", {{"points", "i32"}})).value();
  inlay::dynamic::redefine(world_, schema_, "Mana", {{"points", "f32"}}).value();
  EXPECT_EQ(bodies(), 3U);
}

TEST_F(Box2d, WhatAGameWritesReachesTheBody) {
  play(120);
  world_.edit<Motion>(upper_).position = {5, 3};
  world_.edit<Collider>(lower_).half_size.y = 1;
  play(120);
  EXPECT_NEAR(world_.get<Motion>(upper_).position.x, 5, 0.1);
  EXPECT_NEAR(height(upper_), 0.5, 0.1);
  EXPECT_NEAR(height(lower_), 1, 0.1);
  EXPECT_EQ(bodies(), 3U);

  world_.edit<Collider>(lower_).half_size.x = 0;
  EXPECT_THROW(play(1), std::invalid_argument);
}

TEST(Box2dLifetime, AWorldOutlivesItsPhysics) {
  inlay::World world;
  const Entity crate = world.spawn(Motion{}, Collider{});
  physics::Physics(world, {0, -10}).step(1);
  EXPECT_FALSE(world.has<Body>(crate));
  world.restore(world.snapshot());
  world.clear();
}

}  // namespace box2d_test
