#include "mpi/directory.hpp"

#include "mpi/unique_ids.hpp"
#include "mpi/wire.hpp"

namespace inlay::detail {

void Directory::update(const World& world, Communicator& ranks, const Placement& placement) {
  const BuffersByRank changes = ranks.post([&](BuffersByRank& out) {
    const auto report = [&](GlobalId id, bool is_here) {
      const int home = id ? placement.home_of(id) : ranks.rank();
      if (home == ranks.rank()) return;
      append_plain(out[home], id);
      append_plain(out[home], is_here);
    };
    const auto set = [&](std::size_t index, GlobalId id) {
      if (reported_[index] == id) return;
      report(std::exchange(reported_[index], id), false);
      report(id, true);
    };
    std::size_t next = 0;
    world.each([&](Entity entity, const GlobalId& id, const Disabled*) {
      if (entity.index() >= reported_.size()) reported_.resize(std::size_t{entity.index()} + 1);
      while (next < entity.index()) set(next++, {});
      set(next++, id);
    });
    while (next < reported_.size()) set(next++, {});
  });

  ranks.together([&](auto&) {
    // Departures come first, since an entity that has moved is reported by both ranks.
    for (const bool arrivals : {false, true}) {
      for (const auto& [from, bytes] : changes) {
        for (std::string_view in = bytes; !in.empty();) {
          const auto id = take_plain<GlobalId>(in);
          if (take_plain<bool>(in) != arrivals) continue;
          if (!arrivals) {
            owners_.erase(id);
          } else if (!owners_.emplace(id, from).second) {
            throw shared_id_error(id);
          }
        }
      }
    }
  });
}

}  // namespace inlay::detail
