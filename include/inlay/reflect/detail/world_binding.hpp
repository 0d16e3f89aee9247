// How a type of a schema is stored in a world.
#pragma once

#include <inlay/core/world.hpp>

#include <cstddef>
#include <cstdint>
#include <vector>

namespace inlay::detail {

struct QueueKind;
struct Shape;
struct Source;

/// Changes a relation's links, for code that does not know its type.
struct RelationOperations {
  bool to_many = false;
  /// Null, as `sources` is, for a relation that is known only from a save.
  const TypeInfo* target_end = nullptr;
  /// Moves from `data`.
  void (*add)(World& world, Entity source, Entity target, void* data) = nullptr;
  /// `place` is among the source's links.
  void (*remove)(World& world, Entity source, std::uint32_t place) = nullptr;
  /// The list at a target's end, made if need be.
  std::vector<Source>& (*sources)(World& world, Entity target) = nullptr;
  /// Whether a source is destroyed with its target.
  bool destroys_source = false;
};

/// What a column holds on behalf of a type: its components and resource, its links, a queue of it
/// or of one of its notices, or a mark that tracks its changes.
enum class StorageRole : unsigned char { values, links, events, added, changed, removed, mark };

struct WorldBinding {
  /// Set for what can be a component, or a field of a type made at run time.
  const TypeInfo* info = nullptr;
  const RelationOperations* relation = nullptr;
  /// For a type that can be an event.
  const QueueKind* events = nullptr;
  /// By StorageRole, where it applies: see auxiliary_of.
  const Shape* auxiliary[static_cast<std::size_t>(StorageRole::mark) + 1] = {};
};

}  // namespace inlay::detail
