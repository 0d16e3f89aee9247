#pragma once

#include <inlay/core/world.hpp>

#include <initializer_list>
#include <memory>
#include <span>
#include <thread>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {
class LockTable;
}

/// Exclusive access to the components of one or more entities, until it is destroyed or unlocked.
/// EntityLocks makes one. Every call throws for an entity that it does not hold.
class [[nodiscard]] EntityGuard {
 public:
  EntityGuard() noexcept = default;
  EntityGuard(EntityGuard&& other) noexcept { *this = std::move(other); }
  EntityGuard& operator=(EntityGuard&& other) noexcept;
  ~EntityGuard() { unlock(); }

  /// False if locking failed.
  explicit operator bool() const noexcept { return table_ != nullptr; }

  /// These four are as World's.
  template <class T>
  [[nodiscard]] const T* try_get(Entity entity) const {
    const detail::Storage& storage = storage_for(entity, "get");
    return detail::find_value<const T>(storage, entity, storage.slot_count);
  }

  template <class T>
  [[nodiscard]] const T& get(Entity entity) const {
    if (const T* value = try_get<T>(entity)) return *value;
    detail::fail_absent(storage_for(entity, "get"), entity, detail::type_info<T>, "get", "try_get");
  }

  template <class T>
  [[nodiscard]] T* try_edit(Entity entity) const {
    detail::ColumnHead& column = detail::column_of<T>(storage_for(entity, "edit"));
    if (!detail::has_value(column, entity.index())) return nullptr;
    return &detail::edit_at<T>(column, entity.index());
  }

  template <class T>
  T& edit(Entity entity) const {
    if (T* value = try_edit<T>(entity)) return *value;
    detail::fail_absent(storage_for(entity, "edit"), entity, detail::type_info<T>, "edit",
                        "try_edit");
  }

  /// Gives the entity up, and from now on it cannot be locked. It leaves the world, with observers,
  /// when the EntityLocks ends.
  void destroy(Entity entity);

  void unlock() noexcept;

 private:
  friend class EntityLocks;

  detail::Storage& storage_for(Entity entity, const char* call) const;

  detail::LockTable* table_ = nullptr;
  std::vector<Entity> entities_;
  std::thread::id thread_;
};

/// Shares a world between the program's own threads, an entity at a time.
///
/// Until it ends, the world refuses every change but a guard's, and every loop, snapshot and
/// schedule. Any thread may still call `alive`, `has`, `name`, `find`, `size`, `resource` and a
/// query's `count` and `entities`, which go on seeing entities that guards have destroyed. `get`
/// and `try_get` are safe only for a value that no guard edits, which cannot be checked.
class EntityLocks {
 public:
  /// Throws inside a loop, an observer or a system.
  explicit EntityLocks(World& world);
  EntityLocks(const EntityLocks&) = delete;
  EntityLocks& operator=(const EntityLocks&) = delete;
  /// Calls `end`, and aborts if that throws.
  ~EntityLocks();

  /// Waits for all of the entities. If one is dead, it takes none, and the guard is false. It
  /// cannot deadlock, because it throws on a thread that already has a guard.
  EntityGuard lock(std::span<const Entity> entities) { return acquire(entities, true); }
  EntityGuard lock(std::initializer_list<Entity> entities) { return acquire(entities, true); }
  EntityGuard lock(Entity entity) { return lock({entity}); }

  /// As lock, but it fails instead of waiting, so a thread that has a guard may call it.
  EntityGuard try_lock(std::span<const Entity> entities) { return acquire(entities, false); }
  EntityGuard try_lock(std::initializer_list<Entity> entities) { return acquire(entities, false); }
  EntityGuard try_lock(Entity entity) { return try_lock({entity}); }

  /// Gives the world back, and destroys in index order what guards have destroyed. Throws if a
  /// guard still exists. After it, locking throws, and ending again does nothing.
  void end();

 private:
  EntityGuard acquire(std::span<const Entity> entities, bool wait);

  std::unique_ptr<detail::LockTable> table_;
};

}  // namespace inlay
