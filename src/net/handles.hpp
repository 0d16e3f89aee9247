// Translates the handles in a value from one peer's to another's. A handle with no counterpart
// becomes null, except in the key of a set or a map, where nulls would collide and drop entries.
#pragma once

#include <unordered_map>

#include "reflect/internal/walk.hpp"

namespace inlay::detail {

/// Gives each distinct handle of one value a distinct handle that is not null, and never alive.
class Placeholders {
 public:
  Entity of(Entity unknown) {
    const auto index = static_cast<std::uint32_t>(UINT32_MAX - given_.size());
    return given_.try_emplace(unknown, make_entity(index, 0)).first->second;
  }

 private:
  std::unordered_map<Entity, Entity> given_;
};

/// `map(handle)` gives the counterpart of a handle that is not null, or null if it has none.
template <class Map>
void map_handles(const Shape& shape, void* value, Placeholders& placeholders, Map map) {
  const EntityChange to_null([&](Entity& handle) {
    if (handle) handle = map(handle);
  });
  const EntityChange to_placeholder([&](Entity& handle) {
    if (!handle) return;
    const Entity mapped = map(handle);
    handle = mapped ? mapped : placeholders.of(handle);
  });
  change_entities(shape, value, to_null, to_placeholder);
}

}  // namespace inlay::detail
