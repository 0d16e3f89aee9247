// The parts of a distributed simulation that need no transport. inlay::mpi is built on these, and a
// model has no use for them.
#pragma once

#include <inlay/core/global_id.hpp>
#include <inlay/core/result.hpp>
#include <inlay/core/world.hpp>
#include <inlay/dynamic/values.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace inlay {
class Schema;

namespace distributed {

/// One process's part of a distributed world. It turns entities into bytes and back.
///
/// The unit is a *tree*: an entity with no parent, its *root*, and all that are below it. Handles
/// inside a tree follow it. The calls fail on any other living handle, on a link, and on a type
/// that is neither in the schema nor transient. Bytes are for a Shard of the same program with an
/// equal schema, and not for storing or for strangers.
///
/// An entity that moves is neither born nor destroyed, so no observer or notice tells of it.
class Shard {
 public:
  /// The world must outlive it, and not be moved.
  Shard(World& world, const Schema& schema);
  Shard(const Shard&) = delete;
  Shard& operator=(const Shard&) = delete;
  ~Shard();

  /// All of them but the ghosts, in index order.
  [[nodiscard]] std::vector<Entity> roots() const;

  // Migration

  /// Appends these trees, with their kinds, names, components and change marks.
  Result<void> pack(std::span<const Entity> roots, std::string& out);
  /// Takes these trees out of the world. Their transient components are removed, with observers.
  void erase(std::span<const Entity> roots);
  /// Adds the trees of one call of `pack`, or fails and adds none.
  Result<void> unpack(std::string_view bytes);

  // Ghosts

  /// Has ghosts carry this component, beside their GlobalId. It must not hold a handle.
  Result<void> share(const Type& component);
  /// Appends the ids and the shared components of these entities, which all have ids.
  Result<void> pack_ghosts(std::span<const Entity> entities, std::string& out);
  /// Makes the world's ghosts exactly those of these packs. One that it had already keeps its
  /// handle, and its values keep their addresses.
  Result<void> update_ghosts(std::span<const std::string_view> packs);
  /// The position of the pack that a ghost came in.
  [[nodiscard]] std::optional<std::size_t> source_of_ghost(GlobalId id) const;
  /// Fails, and names the ghost, if one has been changed or destroyed since it was updated.
  Result<void> check_ghosts();

  // Single values, which must not hold a handle

  static Result<void> pack_value(dynamic::ConstRef value, std::string& out);
  static Result<void> unpack_value(std::string_view bytes, dynamic::Ref value);

  // Hashes. global_hash is the sum of those of all trees and all resources.

  /// The sum of these trees' hashes.
  Result<std::uint64_t> hash(std::span<const Entity> roots);
  /// By name, with Locals and timers, and without events. It reads only those that have changed.
  Result<std::map<std::string, std::uint64_t>> hash_resources();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace distributed
}  // namespace inlay
