// Transforms in a hierarchy, which ticks move and frames draw between ticks.
#pragma once

#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <inlay/glm.hpp>
#include <inlay/inlay.hpp>

namespace scene {

/// Relative to the parent. A parent that has none counts as the origin.
struct Transform {
  glm::vec3 position{0};
  glm::quat rotation{1, 0, 0, 0};
  glm::vec3 scale{1};
};

/// The Transform as the latest tick found it. It is state, so a load or a rewind brings it back.
/// Remove it after a teleport or a change of parent, and the entity is drawn where it now is.
struct Previous {
  Transform transform;
};

/// Where to draw the entity in this frame.
struct WorldMatrix {
  glm::mat4 matrix{1};
};

}  // namespace scene

template <>
struct inlay::Traits<scene::WorldMatrix> {
  static constexpr bool transient = true;
};

namespace scene {

inline void add_types(inlay::Schema& schema) {
  inlay::add_glm(schema);
  schema.add<Transform, Previous>();
}

/// A query term. A disabled entity is not drawn, but its children may be.
using EvenIfDisabled = const inlay::Disabled*;

/// The first system of a tick.
inline void remember_transforms(inlay::World& world) {
  world.each([&](inlay::Entity entity, const Transform& now, EvenIfDisabled) {
    world.set(entity, Previous{now});
  });
}

/// `slerp` turns the short way round.
inline glm::mat4 matrix_between(const Transform& from, const Transform& to, float fraction) {
  return glm::translate(glm::mat4(1), glm::mix(from.position, to.position, fraction)) *
         glm::mat4_cast(glm::slerp(from.rotation, to.rotation, fraction)) *
         glm::scale(glm::mat4(1), glm::mix(from.scale, to.scale, fraction));
}

/// A frame's first system. A load drops transient components, so they are added here and not in
/// each spawn.
inline void attach_matrices(inlay::World& world) {
  const auto lacking = world.query<Transform, inlay::Without<WorldMatrix>, EvenIfDisabled>();
  for (const inlay::Entity entity : lacking.handles()) world.emplace<WorldMatrix>(entity);
  const auto stale = world.query<WorldMatrix, inlay::Without<Transform>, EvenIfDisabled>();
  for (const inlay::Entity entity : stale.handles()) world.remove<WorldMatrix>(entity);
}

using Nodes = inlay::Query<WorldMatrix, const Transform, const Previous*,
                           inlay::Via<inlay::ChildOf, const WorldMatrix*>, EvenIfDisabled>;

/// Blends each local transform before it composes them, so that a child swings round its parent in
/// an arc. Blending world matrices would cut the corner.
inline void place_nodes(const Nodes& nodes, float fraction) {
  inlay::each_top_down(nodes, [&](WorldMatrix& drawn, const Transform& now, const Previous* before,
                                  const WorldMatrix* parent, EvenIfDisabled) {
    const glm::mat4 local = matrix_between(before ? before->transform : now, now, fraction);
    drawn.matrix = parent ? parent->matrix * local : local;
  });
}

}  // namespace scene
