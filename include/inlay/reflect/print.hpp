#pragma once

#include <inlay/core/world.hpp>

#include <string>

namespace inlay {

class Schema;

/// The entity's handle and name, and then a line for its parent, its children, each component with
/// its value, and each link. It is for people, and its form may change.
[[nodiscard]] std::string to_string(const World& world, const Schema& schema, Entity entity);

}  // namespace inlay
