#include "net/wire_handles.hpp"

#include "core/state.hpp"

namespace inlay::detail {

WireHandles::WireHandles(World& world)
    : storage_(Internals::storage(world)),
      hook_(world, WorldHook::Notify([this](const Occurrence& what) { notify(what); })) {}

void WireHandles::notify(const Occurrence& occurrence) {
  const bool is_reset = occurrence.what == Occurrence::world_reset;
  if (!is_reset && occurrence.what != Occurrence::world_resetting) return;
  last_generations_.resize(storage_.slots);
  offsets_.resize(storage_.slots);
  std::vector<std::uint32_t> blocks;
  Bookmark bookmark = entity_table_;
  changed_blocks(storage_, nullptr, bookmark, blocks);
  entity_table_ = bookmark;

  const std::uint64_t loads = state_of(storage_).unrelated_loads;
  const bool same_entities = std::exchange(unrelated_loads_, loads) == loads;
  for (const std::uint32_t block : blocks) {
    for (std::uint32_t index = block << 6; block_of(index) == block; ++index) {
      const std::uint32_t now = storage_.generations[index];
      const std::uint32_t before = std::exchange(last_generations_[index], now);
      if (!is_reset || before == 0 || now > before || (now == before && same_entities)) continue;
      // The slot's present generation then goes by one above all that have been on the wire.
      offsets_[index] = static_cast<std::uint32_t>(
          (std::uint64_t{offsets_[index]} + (before - now) + 1) % generations);
      ++version_;
    }
  }
}

}  // namespace inlay::detail
