#pragma once

#include "core/internal/columns.hpp"
#include "core/internal/lifecycle.hpp"

namespace inlay::detail {

/// Translates between a server's own handles and those that it sends.
///
/// A restore or a load can give a handle to a second entity, while events and requests that name
/// the first are still in flight. So a wire handle's generation is the true one plus an offset for
/// its index. Each restore or load raises the offsets enough that no wire handle is ever used for
/// two entities.
class WireHandles {
 public:
  explicit WireHandles(World& world)
      : world_(world, "Server"),
        hook_(world, {LifecycleEvent::world_resetting, LifecycleEvent::world_reset},
              [this](const LifecycleEvent& event) { notify(event); }) {}

  [[nodiscard]] Entity to_wire(Entity entity) const noexcept {
    return entity.index() < offsets_.size() ? shifted(entity, offsets_[entity.index()]) : entity;
  }

  /// A wire handle from before its offset rose gives a handle that is not alive.
  [[nodiscard]] Entity from_wire(Entity wire) const noexcept {
    return wire.index() < offsets_.size() ? shifted(wire, generations - offsets_[wire.index()])
                                          : wire;
  }

  /// Rises whenever an offset does.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

 private:
  /// How many generations there are. Sums wrap around, and skip zero, which is the null handle's.
  static constexpr std::uint64_t generations = UINT32_MAX;

  static Entity shifted(Entity entity, std::uint64_t by) noexcept {
    if (!entity) return entity;
    const std::uint64_t generation = (entity.generation() - 1 + by) % generations + 1;
    return make_entity(entity.index(), static_cast<std::uint32_t>(generation));
  }

  /// Runs before a restore or a load, to note the generations, and after it, to compare them.
  void notify(const LifecycleEvent& event) {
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
        // On the wire, the present generation becomes one more than any that this index has had.
        offsets_[index] = static_cast<std::uint32_t>(
            (std::uint64_t{offsets_[index]} + (before - now) + 1) % generations);
        ++version_;
      }
    }
  }

  WorldRef world_;
  /// By index. Both are empty until the first restore or load.
  std::vector<std::uint32_t> offsets_;
  /// As they were when the last restore or load began or ended.
  std::vector<std::uint32_t> last_generations_;
  ChangeCursor entity_cursor_;
  std::uint64_t version_ = 0;
  LifecycleHook hook_;
};

}  // namespace inlay::detail
