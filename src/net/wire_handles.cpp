#include "net/wire_handles.hpp"

namespace inlay::detail {

WireHandles::WireHandles(World& world)
    : world_(world, "Server"),
      hook_(world, {LifecycleEvent::world_resetting, LifecycleEvent::world_reset},
            [this](const LifecycleEvent& event) { notify(event); }) {}

void WireHandles::notify(const LifecycleEvent& event) {
  const bool is_reset = event.kind == LifecycleEvent::world_reset;
  last_generations_.resize(index_at(block_count(*world_), 0));
  offsets_.resize(last_generations_.size());
  std::vector<std::uint32_t> blocks;
  changed_entity_blocks(*world_, entity_cursor_, blocks);
  for (const std::uint32_t block : blocks) {
    const auto present = entity_block(*world_, block).generations;
    for (std::uint32_t slot = 0; slot < present.size(); ++slot) {
      const std::uint32_t index = index_at(block, slot);
      const std::uint32_t now = present[slot];
      const std::uint32_t before = std::exchange(last_generations_[index], now);
      if (!is_reset || before == 0 || now > before || (now == before && event.same_entities))
        continue;
      // The slot's present generation then goes by one above all that have been on the wire.
      offsets_[index] = static_cast<std::uint32_t>(
          (std::uint64_t{offsets_[index]} + (before - now) + 1) % generations);
      ++version_;
    }
  }
}

}  // namespace inlay::detail
