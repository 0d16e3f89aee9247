// A hash covers all that a save holds, and so all that shapes the future. It never depends on
// padding, addresses, the platform, transient types, or the order in which types were added. It
// finds accidents, and is no defence against cheating.
//
// These throw, by name, on a type in the world that is neither in the schema nor transient.
#pragma once

#include <inlay/core/world.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace inlay {

namespace detail {
class WorldHasher;
}
class Schema;

/// Reads every value.
[[nodiscard]] std::uint64_t hash(const World& world, const Schema& schema);

/// As 16 lowercase hex digits.
[[nodiscard]] std::string hash_text(std::uint64_t hash);

/// Gives the same hash, but reads only the blocks that changed since its last call. Like a
/// snapshot, it misses a write through a kept reference until `touch`. It follows a world that is
/// moved, and may outlive the schema. Its calls throw inside a loop.
class Hasher {
 public:
  Hasher(const World& world, const Schema& schema);
  /// `other` may only be assigned to or destroyed.
  Hasher(Hasher&& other) noexcept;
  Hasher& operator=(Hasher&& other) noexcept;
  ~Hasher();

  [[nodiscard]] std::uint64_t hash();

  /// A hash for each thing that the world holds, under the names that `holdings` gives. Handles and
  /// kinds are under "inlay::Entities".
  [[nodiscard]] std::map<std::string, std::uint64_t> by_type();

 private:
  std::unique_ptr<detail::WorldHasher> hasher_;
};

}  // namespace inlay
