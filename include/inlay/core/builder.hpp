#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/detail/values.hpp>
#include <inlay/core/entity.hpp>

#include <string>
#include <utility>
#include <vector>

namespace inlay {

/// Gathers components, and then spawns one entity with all of them. World::build makes one.
/// Nothing reaches the world before spawn. Of two components of one type, the later one counts.
///
///     inlay::Builder builder = world.build("boss");
///     builder.with(Position{0, 0}).with<Health>(100);
///     if (hard_mode) builder.with(Hostile{});
///     inlay::Entity boss = builder.spawn();
class [[nodiscard]] Builder {
 public:
  /// Adds a component.
  template <class Value>
  Builder& with(Value&& value) {
    return with<std::remove_cvref_t<Value>, Value>(std::forward<Value>(value));
  }

  /// Adds a T that spawn builds in place from copies of `args`, so T need not be movable.
  template <class T, class... Args>
  Builder& with(Args&&... args) {
    add(detail::type_info<T>,
        detail::Function<void(void*)>([... kept = std::forward<Args>(args)](void* place) mutable {
          detail::construct<T>(place, std::move(kept)...);
        }));
    return *this;
  }

  /// Spawns the entity, as World::spawn does. It uses the components up, so a second call throws.
  Entity spawn();

 private:
  friend class World;

  struct Item {
    const detail::TypeInfo* type;
    detail::Function<void(void*)> build;
  };

  explicit Builder(detail::Storage& storage) noexcept : storage_(storage) {}
  void add(const detail::TypeInfo& type, detail::Function<void(void*)> build);

  detail::StorageRef storage_;
  std::vector<Item> items_;
  bool spent_ = false;
};

}  // namespace inlay
