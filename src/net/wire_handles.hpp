#pragma once

#include "core/internal/changes.hpp"

#include "core/internal/lifecycle.hpp"

namespace inlay::detail {

/// The handles that a server's entities go by on the wire.
///
/// A restore or a load can give a handle to a second entity, while events and requests that name
/// the first are still on their way. So a wire handle's generation is the true one plus an offset
/// for its index, which rises enough that no wire handle is ever used for two entities.
class WireHandles {
 public:
  explicit WireHandles(World& world);

  [[nodiscard]] Entity to_wire(Entity entity) const noexcept {
    return entity.index() < offsets_.size() ? shifted(entity, offsets_[entity.index()]) : entity;
  }

  /// One from before its offset rose gives a handle that is not alive.
  [[nodiscard]] Entity from_wire(Entity wire) const noexcept {
    return wire.index() < offsets_.size() ? shifted(wire, generations - offsets_[wire.index()])
                                          : wire;
  }

  /// Rises whenever an offset does.
  [[nodiscard]] std::uint64_t version() const noexcept { return version_; }

 private:
  /// How many there are. Sums wrap around, and skip zero, which is null's.
  static constexpr std::uint64_t generations = UINT32_MAX;

  static Entity shifted(Entity entity, std::uint64_t by) noexcept {
    if (!entity) return entity;
    const std::uint64_t generation = (entity.generation() - 1 + by) % generations + 1;
    return make_entity(entity.index(), static_cast<std::uint32_t>(generation));
  }

  void notify(const LifecycleEvent& event);

  WorldRef world_;
  /// By index. Both are empty until the first restore or load.
  std::vector<std::uint32_t> offsets_;
  /// As they were when the last of those began or ended.
  std::vector<std::uint32_t> last_generations_;
  ChangeCursor entity_cursor_;
  std::uint64_t version_ = 0;
  LifecycleHook hook_;
};

}  // namespace inlay::detail
