// A distributed directory: each id has a *home* rank, which knows where its entity is. It is
// brought up to date only in an exchange that needs it, so a model that sends no message to a far
// id pays nothing for it, and its migrations stay between neighbours.
#pragma once

#include <unordered_map>

#include "mpi/placement.hpp"

namespace inlay::detail {

class Directory {
 public:
  /// Tells the homes which entities have come and gone since the last call.
  void update(const World& world, Communicator& ranks, const Placement& placement);

  /// For an id whose home is this rank: the other rank that has its entity, if any.
  [[nodiscard]] std::optional<int> owner_of(GlobalId id) const {
    const auto found = owners_.find(id);
    return found != owners_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  /// By entity index: this rank's ids at the last update, or null.
  std::vector<GlobalId> reported_;
  std::unordered_map<GlobalId, int> owners_;
};

}  // namespace inlay::detail
