// Translates the handles in a value from one peer's to another's. A handle with no counterpart
// becomes null, except in the key of a set or a map, where nulls would collide and drop entries.
#pragma once

#include <unordered_map>

#include "reflect/walk.hpp"

namespace inlay::detail {

using HandleChange = Function<void(Entity& handle, bool is_key)>;

/// As change_entities, but it also says whether each handle is part of a key.
void change_handles(const Shape& shape, void* value, const HandleChange& change);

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
  change_handles(shape, value, HandleChange([&](Entity& handle, bool is_key) {
                   if (!handle) return;
                   const Entity mapped = map(handle);
                   handle = !mapped && is_key ? placeholders.of(handle) : mapped;
                 }));
}

}  // namespace inlay::detail
