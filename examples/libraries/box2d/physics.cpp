#include "physics.hpp"

#include <stdexcept>

namespace physics {
namespace {

using inlay::Entity;
using inlay::World;

constexpr int velocity_iterations = 8;
constexpr int position_iterations = 3;

/// Components may come from a save or an editor, and Box2D only asserts.
bool is_valid(const Collider& collider, const Motion& motion) {
  const b2Vec2 size = collider.half_size;
  return size.IsValid() && size.x > b2_linearSlop &&
         (size.y > b2_linearSlop || collider.shape == Collider::Shape::circle) &&
         motion.position.IsValid() && motion.velocity.IsValid() && b2IsValid(motion.angle) &&
         b2IsValid(motion.spin);
}

/// It starts awake even if it was saved asleep. Box2D finds no contacts between sleeping bodies, so
/// one would stay in the air when what it rests on goes.
b2Body* create_body(b2World& box2d, const Collider& collider, const Motion& motion) {
  b2BodyDef definition;
  definition.type = collider.type;
  definition.position = motion.position;
  definition.angle = motion.angle;
  definition.linearVelocity = motion.velocity;
  definition.angularVelocity = motion.spin;
  b2Body* const body = box2d.CreateBody(&definition);

  b2PolygonShape box;
  b2CircleShape circle;
  b2FixtureDef fixture;
  if (collider.shape == Collider::Shape::box) {
    box.SetAsBox(collider.half_size.x, collider.half_size.y);
    fixture.shape = &box;
  } else {
    circle.m_radius = collider.half_size.x;
    fixture.shape = &circle;
  }
  fixture.density = collider.density;
  fixture.friction = collider.friction;
  fixture.restitution = collider.restitution;
  body->CreateFixture(&fixture);
  return body;
}

Motion motion_of(const b2Body& body) {
  return {body.GetPosition(), body.GetAngle(), body.GetLinearVelocity(), body.GetAngularVelocity()};
}

void move_body(b2Body& body, const Motion& motion) {
  body.SetTransform(motion.position, motion.angle);
  body.SetLinearVelocity(motion.velocity);
  body.SetAngularVelocity(motion.spin);
  body.SetAwake(true);
}

}  // namespace

void add_types(inlay::Schema& schema) {
  schema.add<b2Vec2>("b2Vec2")
      .field("x", &b2Vec2::x)
      .field("y", &b2Vec2::y)
      .usage(inlay::Usage::part);
  schema.add<Motion, Collider>();
}

Physics::Physics(World& world, b2Vec2 gravity)
    : world_(world), box2d_(std::make_unique<b2World>(gravity)) {
  // However a Body goes, be it by remove, destroy, clear, restore or load, Box2D's goes with it.
  observers_.push_back(world.on_drop<Body>(
      [this](World&, Entity, const Body& body) { box2d_->DestroyBody(body.pointer); }));

  // What Box2D remembers belongs to the state that was left. With a new b2World, what follows
  // depends on the components alone.
  observers_.push_back(world.on_reset([this](World& same, inlay::ResetCause cause) {
    if (cause == inlay::ResetCause::redefine) return;
    same.remove_all<Body>();
    box2d_ = std::make_unique<b2World>(box2d_->GetGravity());
  }));

  const auto remove_body = [](World& same, Entity entity) { same.remove<Body>(entity); };
  observers_.push_back(world.on_remove<Motion>(remove_body));
  observers_.push_back(world.on_remove<Collider>(remove_body));
  observers_.push_back(world.on_add<inlay::Disabled>(remove_body));
}

Physics::~Physics() {
  world_.remove_all<Body>();
  for (inlay::Observer& observer : observers_) observer.disconnect();
}

void Physics::update_body(Entity entity, const Collider& collider, const Motion& motion) {
  if (!is_valid(collider, motion)) {
    throw std::invalid_argument(
        "entity " + to_string(entity) +
        " has a Collider that is too thin, or a Motion that is not finite.");
  }
  const Body* const body = world_.try_get<Body>(entity);
  if (body == nullptr || body->collider != collider) {
    world_.remove<Body>(entity);
    world_.emplace<Body>(entity, Body{create_body(*box2d_, collider, motion), collider, motion});
  } else if (body->motion != motion) {
    move_body(*body->pointer, motion);
  }
}

void Physics::step(float dt) {
  world_.each([&](Entity entity, const Collider& collider, const Motion& motion) {
    update_body(entity, collider, motion);
  });
  box2d_->Step(dt, velocity_iterations, position_iterations);
  world_.each([](Motion& motion, Body& body) { motion = body.motion = motion_of(*body.pointer); });
}

}  // namespace physics
