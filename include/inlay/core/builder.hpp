#pragma once

#include <inlay/core/detail/part_list.hpp>
#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/entity.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace inlay {

/// Gathers components, and then spawns one entity with all of them. World::build makes one.
/// Nothing reaches the world before spawn. Of two components of one type, the later one counts.
/// It allocates nothing for up to 16 components that take up to 384 bytes in all.
///
///     inlay::Builder builder = world.build("boss");
///     builder.with(Position{0, 0}).with<Health>(100);
///     if (hard_mode) builder.with(Hostile{});
///     inlay::Entity boss = builder.spawn();
class [[nodiscard]] Builder {
 public:
  /// Adds a component.
  template <class Value>
  INLAY_INLINE Builder& with(Value&& value) {
    return with<std::remove_cvref_t<Value>, Value>(std::forward<Value>(value));
  }

  /// Adds a T that spawn builds in place from copies of `args`, so T need not be movable.
  template <class T, class... Args>
  INLAY_INLINE Builder& with(Args&&... args) {
    constexpr bool trivial = detail::builds_trivially<T, std::decay_t<Args>...>;
    parts_.add<T, trivial>([... kept = std::forward<Args>(args)](void* place) mutable {
      detail::construct<T>(place, std::move(kept)...);
    });
    return *this;
  }

  /// Spawns the entity, as World::spawn does. It uses the components up, so a second call throws.
  Entity spawn();

 private:
  friend class World;

  explicit Builder(detail::Storage& storage) noexcept : storage_(storage) {}

  detail::StorageRef storage_;
  bool spent_ = false;
  detail::PartList parts_;
};

}  // namespace inlay
