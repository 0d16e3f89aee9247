#include "mpi/unique_ids.hpp"

#include <algorithm>

#include "mpi/wire.hpp"

namespace inlay::detail {

Error shared_id_error(GlobalId id) {
  return Error("two entities have the id " + to_string(id) +
               ". Only one rank may spawn each, and GlobalId::child needs the tick, and another "
               "number for each that is born to one parent in it.");
}

void require_unique_ids(const World& world, Communicator& ranks) {
  BuffersByRank buffers = ranks.post([&](BuffersByRank& out) {
    world.each([&](const GlobalId& id, const Disabled*) {
      if (!id) throw Error("an entity's GlobalId is null. Number them from 1.");
      const std::size_t to = std::hash<GlobalId>()(id) % static_cast<std::size_t>(ranks.size());
      append_plain(out[static_cast<int>(to)], id);
    });
  });
  ranks.together([&](auto&) {
    std::size_t bytes = 0;
    for (const auto& [from, buffer] : buffers) bytes += buffer.size();
    std::vector<GlobalId> ids;
    ids.reserve(bytes / sizeof(GlobalId));
    for (; !buffers.empty(); buffers.erase(buffers.begin())) {
      for (std::string_view in = buffers.begin()->second; !in.empty();) {
        ids.push_back(take_plain<GlobalId>(in));
      }
    }
    std::ranges::sort(ids);
    const auto twin = std::ranges::adjacent_find(ids);
    if (twin != ids.end()) throw shared_id_error(*twin);
  });
}

}  // namespace inlay::detail
