// Box2D 2.4 bodies for entities. The world's components are the truth, and are what a save holds.
// Box2D's bodies are made from them whenever they are missing, as after a load.
#pragma once

#include <box2d/box2d.h>

#include <inlay/core.hpp>
#include <inlay/reflect.hpp>
#include <memory>
#include <vector>

namespace physics {

/// Each step writes it. A game may write it too, to move or to throw a body.
struct Motion {
  b2Vec2 position = {0, 0};
  float angle = 0;
  b2Vec2 velocity = {0, 0};
  float spin = 0;

  bool operator==(const Motion&) const = default;
};

/// An enabled entity that has this and a Motion has a body. Changing it makes the body anew.
struct Collider {
  enum class Shape : unsigned char { box, circle };

  b2BodyType type = b2_dynamicBody;
  Shape shape = Shape::box;
  /// A circle's radius is `x`.
  b2Vec2 half_size = {0.5F, 0.5F};
  float density = 1;
  float friction = 0.6F;
  float restitution = 0;

  bool operator==(const Collider&) const = default;
};

/// An entity's body, which Physics adds and removes. Apply forces through it, but do not keep it.
struct Body {
  b2Body* pointer = nullptr;
  // What Box2D has been told, to notice what the game changes.
  Collider collider;
  Motion motion;
};

}  // namespace physics

template <>
struct inlay::Traits<physics::Body> {
  static constexpr bool transient = true;
};

namespace physics {

void add_types(inlay::Schema& schema);

/// Owns the b2World. The inlay::World must outlive it.
class Physics {
 public:
  Physics(inlay::World& world, b2Vec2 gravity);
  Physics(const Physics&) = delete;
  Physics& operator=(const Physics&) = delete;
  ~Physics();

  /// Call it from a system that takes `World&`. Throws on a size or a place that Box2D would abort
  /// on.
  void step(float dt);

  /// A load or a restore replaces it, so listeners are set again in on_reset.
  [[nodiscard]] b2World& box2d() { return *box2d_; }

 private:
  void update_body(inlay::Entity entity, const Collider& collider, const Motion& motion);

  inlay::World& world_;
  std::unique_ptr<b2World> box2d_;
  std::vector<inlay::Observer> observers_;
};

}  // namespace physics
