#pragma once

#include <inlay/core/builder.hpp>
#include <inlay/core/detail/resources.hpp>
#include <inlay/core/detail/spawn.hpp>
#include <inlay/core/entity.hpp>
#include <inlay/core/error.hpp>
#include <inlay/core/kind.hpp>
#include <inlay/core/observer.hpp>
#include <inlay/core/query.hpp>
#include <inlay/core/snapshot.hpp>

#include <cstddef>
#include <memory_resource>
#include <string_view>
#include <utility>
#include <vector>

namespace inlay {
namespace detail {
enum class ObserverEvent : unsigned char { add, remove, change, spawn, destroy, reset };
template <class T>
struct Sender;

/// Builds a value at `to`, moving from the one at `from`.
using MoveValue = void (*)(void* to, void* from);

// What the observer that is running needs, beyond its entity.
ResetCause reset_cause(const Storage& storage) noexcept;
const void* dropped_value(Storage& storage, Entity entity, const TypeInfo& type);

// If the default of WorldOptions::checks were an #ifdef, then inline code would differ between
// files with and without NDEBUG, and the linker would pick any one version. So it is a variable,
// which each file without NDEBUG sets as the program starts. Inlay's own files do not count.
INLAY_PER_BINARY inline bool checks_by_default = false;
#if !defined(NDEBUG) && !defined(INLAY_OWN_SOURCE)
[[maybe_unused]] static const bool has_assertions = (checks_by_default = true);
#endif

constexpr bool default_checks() noexcept {
  return !std::is_constant_evaluated() && checks_by_default;
}
}  // namespace detail

struct WorldOptions {
  /// Whether snapshot and restore look for writes that needed a touch, at the cost of reading every
  /// value. On by default if any of the program's files that include Inlay lacks NDEBUG, except in
  /// options that are themselves a compile-time constant.
  bool checks = detail::default_checks();
  /// Supplies the memory of components, resources, entity records and snapshots, in large pieces.
  /// It must outlive the world and its snapshots. Null means operator new.
  std::pmr::memory_resource* memory = nullptr;
};

/// Entities, their components, and resources.
///
/// A component never moves: a reference to it is good until it is removed, its entity is destroyed,
/// its type is redefined, or the world is cleared, restored or loaded. Calls on one entity take
/// constant time. A call that throws Error has changed nothing. Any number of threads may use a
/// const World at once.
///
///     inlay::World world;
///     inlay::Entity ship = world.spawn(Position{0, 0}, Velocity{1, 0});
///     world.each([](Position& p, const Velocity& v) { p.x += v.x; });
///     float x = world.get<Position>(ship).x;  // 1
class World {
 public:
  World() : World(WorldOptions{}) {}
  explicit World(WorldOptions options) : World(options, &detail::binary_anchor) {}

  /// Queries, commands and tokens follow the contents. `other` is left empty, and refuses changes
  /// until a world is assigned to it. That shell takes memory, and having none ends the program.
  World(World&& other) noexcept;
  /// Throws inside a loop, an observer or a system of the world that it would replace.
  World& operator=(World&& other);  // NOLINT(performance-noexcept-move-constructor)
  /// Destroys components, and then resources, latest first. It runs no observer.
  ~World();

  // Entities

  /// Makes an entity with these components, whose types become its kind. Entities of one kind
  /// lie together, so spawning one whole gives faster loops than filling it afterwards.
  ///
  ///     inlay::Entity goblin = world.spawn(Position{4, 2}, Health{10}, Hostile{});
  template <class... Components>
  INLAY_INLINE Entity spawn(Components&&... components) {
    return detail::spawn_values(*storage_, static_cast<Components&&>(components)...);
  }

  /// Makes `count` entities with copies of these components, or none if a copy throws. The handles
  /// are those that `count` spawns would give. Observers run once all are in place.
  template <class... Components>
  std::vector<Entity> spawn_many(std::size_t count, const Components&... components) {
    constexpr bool copyable = (detail::is_copyable<Components> && ...);
    static_assert(copyable, "inlay: spawn_many copies its components. Call spawn in a loop.");
    if constexpr (copyable && detail::check_spawn<Components...>()) {
      const detail::Part parts[] = {detail::copies_of(components)..., {}};
      return detail::spawn_many_parts(*storage_, detail::plan_key<Components...>(),
                                      {parts, sizeof...(Components)}, count);
    }
    return {};
  }

  /// Starts an entity that is described step by step, with a name if one is given.
  Builder build(std::string_view name = {});

  /// Pays now for `count` more entities with these components, so that spawning them, with the
  /// types in this order, allocates nothing. It changes no handle or result.
  template <class... Components>
  void reserve(std::size_t count) {
    if constexpr (detail::check_spawn<Components...>()) {
      const detail::Part parts[] = {{&detail::type_info<Components>, nullptr, nullptr}..., {}};
      detail::reserve_for(*storage_, detail::plan_key<Components...>(),
                          {parts, sizeof...(Components)}, count);
    }
  }

  /// Destroys the entity and its components. False if it is dead or already on its way out.
  bool destroy(Entity entity);

  /// Destroys a query's matches, as a loop over it would, and returns how many calls of destroy
  /// that took. Throws if the query is of another world.
  ///
  ///     world.destroy_all(world.query<Corpse>());
  template <class... Terms>
  std::size_t destroy_all(const Query<Terms...>& matches) {
    detail::require_own_query(*storage_, *matches.storage_, "destroy_all");
    std::size_t count = 0;
    for (const Entity entity : matches.handles()) count += destroy(entity) ? 1U : 0U;
    return count;
  }

  /// Destroys every entity, with observers, and discards pending commands. Resources and observers
  /// stay, and old handles stay dead. Throws inside a loop, an observer or a system.
  void clear();

  /// Frees the memory that is kept for reuse: that of components that have gone, of snapshots that
  /// were dropped, of the matches of queries, and of `reserve`. No component moves, and no handle
  /// or result changes. About 6.5 bytes stay for each entity index that was ever used, which keep
  /// old handles dead. Throws inside a loop, an observer or a system.
  void shrink_to_fit();

  [[nodiscard]] INLAY_INLINE bool alive(Entity entity) const noexcept {
    return storage_->is_alive(entity);
  }

  /// How many entities are alive, disabled ones included.
  [[nodiscard]] std::size_t size() const noexcept { return storage_->size; }

  /// The types that the entity was spawned with. Throws if it is dead.
  [[nodiscard]] Kind kind(Entity entity) const;

  /// Empty if the entity has no name or is dead. The text lasts as long as the entity keeps it.
  [[nodiscard]] std::string_view name(Entity entity) const noexcept;

  /// Names the entity, or with "" takes its name away. Throws if it is dead.
  void set_name(Entity entity, std::string_view name);

  /// The entity of the lowest index with this name, or null.
  [[nodiscard]] Entity find(std::string_view name) const;

  /// Hides the entity from queries that do not name Disabled. Every per-entity call still works on
  /// it. Repeating either call does nothing. Both throw if the entity is dead.
  void disable(Entity entity);
  void enable(Entity entity);

  // Components

  /// Adds the component, or replaces its value in place. Throws if the entity is dead.
  ///
  ///     world.set(goblin, Poisoned{3});  // adds
  ///     world.set(goblin, Health{5});    // replaces
  template <class Component>
  INLAY_INLINE void set(Entity entity, Component&& component) {
    detail::set_value<std::remove_cvref_t<Component>>(*storage_, entity,
                                                      static_cast<Component&&>(component));
  }

  /// The same, for `set<Health>(entity, {3})` and `set<Health>(entity, health)`.
  template <class T>
  void set(Entity entity, const std::type_identity_t<T>& component) {
    detail::set_value<T>(*storage_, entity, component);
  }

  /// Builds a T in place. Throws if the entity is dead or has one.
  template <class T, class... Args>
  INLAY_INLINE T& emplace(Entity entity, Args&&... args) {
    return detail::emplace_value<T>(*storage_, entity, static_cast<Args&&>(args)...);
  }

  /// As edit if the entity has a T, and otherwise as emplace. Throws if the entity is dead.
  ///
  ///     world.get_or_emplace<Poisoned>(goblin).damage += 1;
  template <class T, class... Args>
  INLAY_INLINE T& get_or_emplace(Entity entity, Args&&... args) {
    if (T* value = detail::try_edit_value<T>(*storage_, entity, "get_or_emplace")) return *value;
    return emplace<T>(entity, static_cast<Args&&>(args)...);
  }

  /// Whether the entity has all of these, or with has_any at least one. False if it is dead.
  template <class T, class... More>
  [[nodiscard]] INLAY_INLINE bool has(Entity entity) const {
    return ((try_get<T>(entity) != nullptr) && ... && has<More>(entity));
  }

  template <class T, class... More>
  [[nodiscard]] INLAY_INLINE bool has_any(Entity entity) const {
    return (has<T>(entity) || ... || has<More>(entity));
  }

  /// Throws if the component is absent or the entity is dead.
  ///
  ///     int points = world.get<Health>(goblin).points;
  ///     if (const Poisoned* poison = world.try_get<Poisoned>(goblin)) points -= poison->damage;
  template <class T>
  [[nodiscard]] INLAY_INLINE const T& get(Entity entity) const {
    const T* const value =
        detail::find_value<const T, true>(*storage_, entity, storage_->slot_count);
    if (INLAY_LIKELY(value != nullptr)) return *value;
    detail::fail_absent(*storage_, entity, detail::type_info<std::remove_const_t<T>>, "get",
                        "try_get");
  }

  /// Null if the component is absent or the entity is dead.
  template <class T>
  [[nodiscard]] INLAY_INLINE const T* try_get(Entity entity) const {
    return detail::find_value<const T>(*storage_, entity, storage_->slot_count);
  }

  /// As get, for writing. It marks the component changed, and runs no observer.
  ///
  ///     world.edit<Health>(goblin).points -= 1;
  template <class T>
  INLAY_INLINE T& edit(Entity entity) {
    if (T* value = detail::try_edit_value<T>(*storage_, entity, "edit")) return *value;
    detail::fail_absent(*storage_, entity, detail::type_info<T>, "edit", "try_edit");
  }

  /// As try_get, for writing.
  template <class T>
  [[nodiscard]] INLAY_INLINE T* try_edit(Entity entity) {
    return detail::try_edit_value<T>(*storage_, entity, "try_edit");
  }

  /// Says "I wrote through a reference that I kept": marks the component changed, so that the next
  /// snapshot sees it, and runs on_change. Throws if it is absent.
  template <class T>
  void touch(Entity entity) {
    if (detail::try_edit_value<T>(*storage_, entity, "touch") == nullptr) {
      detail::fail_absent(*storage_, entity, detail::type_info<T>, "touch", "has");
    }
    detail::announce_change(*storage_, entity, detail::column_of<T>(*storage_));
  }

  /// Removes these components, one after another. False if each is absent or already on its way
  /// out, or the entity is dead.
  template <class T, class... More>
  INLAY_INLINE bool remove(Entity entity) {
    bool removed = detail::remove_value<T>(*storage_, entity);
    ((removed = remove<More>(entity) || removed), ...);
    return removed;
  }

  /// Removes the T of every entity that has one now, disabled ones included, in index order.
  /// Returns how many it removed.
  template <class T>
  std::size_t remove_all() {
    return detail::remove_all_values(*storage_, detail::type_info<T>);
  }

  // Resources: at most one value of each type, which belongs to no entity

  /// Adds the resource or replaces it, in place if its type can be assigned.
  template <class Resource>
  void set_resource(Resource&& resource) {
    using T = std::remove_cvref_t<Resource>;
    if constexpr (std::is_assignable_v<T&, Resource>) {
      if (T* old = detail::try_edit_resource<T>(*storage_, "set_resource")) {
        *old = std::forward<Resource>(resource);
        return;
      }
    }
    detail::put_built_resource<T>(*storage_, "set_resource", std::forward<Resource>(resource));
  }

  /// Builds a T in place. Throws if there is one.
  template <class T, class... Args>
  T& emplace_resource(Args&&... args) {
    if (has_resource<T>()) fail_has_resource(detail::type_info<T>);
    return detail::put_built_resource<T>(*storage_, "emplace_resource",
                                         std::forward<Args>(args)...);
  }

  template <class T>
  [[nodiscard]] bool has_resource() const {
    return try_resource<T>() != nullptr;
  }

  /// Throws if there is none.
  template <class T>
  [[nodiscard]] const T& resource() const {
    if (const T* value = try_resource<T>()) return *value;
    detail::fail_no_resource(*storage_, detail::type_info<std::remove_const_t<T>>, "resource");
  }

  /// Null if there is none.
  template <class T>
  [[nodiscard]] const T* try_resource() const {
    return static_cast<const T*>(detail::column_of<std::remove_const_t<T>>(*storage_).resource);
  }

  /// As resource, for writing. It marks the resource changed, so it also serves as its touch.
  template <class T>
  T& edit_resource() {
    if (T* value = detail::try_edit_resource<T>(*storage_, "edit_resource")) return *value;
    detail::fail_no_resource(*storage_, detail::type_info<T>, "edit_resource");
  }

  template <class T>
  [[nodiscard]] T* try_edit_resource() {
    return detail::try_edit_resource<T>(*storage_, "try_edit_resource");
  }

  /// False if there is none.
  template <class T>
  bool remove_resource() {
    return detail::remove_resource(*storage_, detail::type_info<T>);
  }

  // Queries

  /// See Query for the terms. With none, it matches every enabled entity.
  template <class... Terms>
  [[nodiscard]] Query<Terms...> query() {
    detail::check_no_marks<typename Query<Terms...>::Set>();
    return Query<Terms...>(*storage_);
  }

  template <class... Terms>
  [[nodiscard]] Query<Terms...> query() const {
    detail::check_no_marks<typename Query<Terms...>::Set>();
    detail::check_read_only<typename Query<Terms...>::Set>();
    return Query<Terms...>(*storage_);
  }

  /// Query::each, with the terms read from the callback's parameters: `T&` writes, `const T&` and
  /// `T` read, a pointer is optional, and an Entity may come first.
  ///
  ///     world.each([](inlay::Entity entity, Health& health, const Poisoned* poison) {
  ///       if (poison != nullptr) health.points -= poison->damage;
  ///     });
  template <class F>
  void each(F&& callback) {
    detail::each_by_parameters<false>(*storage_, callback);
  }

  template <class F>
  void each(F&& callback) const {
    detail::each_by_parameters<true>(*storage_, callback);
  }

  // Observers
  //
  // Each is called as `observer(world, entity)`. They run at once, in the order registered, and may
  // change the world. If one throws, the rest still run, the change is finished, and the first
  // exception then reaches the caller.
  //
  //     auto token = world.on_remove<Health>([](inlay::World& same, inlay::Entity dying) {
  //       same.spawn(Corpse{}, same.get<Position>(dying));
  //     });
  //     token.disconnect();

  /// After a T is added. In a spawn, the whole entity is in place by then.
  template <class T, class F>
  Observer on_add(F observer) {
    return observe(detail::ObserverEvent::add, &detail::type_info<T>, std::move(observer));
  }

  /// Exactly once for each T that goes, by remove, destroy or clear, while it can still be read.
  template <class T, class F>
  Observer on_remove(F observer) {
    return observe(detail::ObserverEvent::remove, &detail::type_info<T>, std::move(observer));
  }

  /// After a set that replaces a T, or a touch. Not after edit or a loop.
  template <class T, class F>
  Observer on_change(F observer) {
    return observe(detail::ObserverEvent::change, &detail::type_info<T>, std::move(observer));
  }

  template <class F>
  Observer on_spawn(F observer) {
    return observe(detail::ObserverEvent::spawn, nullptr, std::move(observer));
  }

  /// While the entity and its components can still be read.
  template <class F>
  Observer on_destroy(F observer) {
    return observe(detail::ObserverEvent::destroy, nullptr, std::move(observer));
  }

  /// Called as `observer(world)` or `observer(world, cause)` after a restore, a load, or a redefine
  /// that changes a layout. These run no other observer but on_drop.
  template <class F>
  Observer on_reset(F observer) {
    constexpr bool plain = std::is_invocable_v<F&, World&>;
    constexpr bool fits = plain || std::is_invocable_v<F&, World&, ResetCause>;
    static_assert(fits,
                  "inlay: an on_reset observer takes (inlay::World&) or (inlay::World&, "
                  "inlay::ResetCause).");
    return observe(detail::ObserverEvent::reset, nullptr,
                   [call = std::move(observer)]([[maybe_unused]] World& world, Entity) mutable {
                     if constexpr (plain) {
                       call(world);
                     } else if constexpr (fits) {
                       call(world, detail::reset_cause(*world.storage_));
                     }
                   });
  }

  /// For releasing what a transient T holds. It is called as `observer(world, entity, value)`, once
  /// for each T that goes: where on_remove would be, and also for each that a restore or a load
  /// drops. Then it runs just before on_reset, and the handle is dead or names another entity. It
  /// does not run for a value that `set` replaces.
  ///
  ///     world.on_drop<GpuMesh>([&gpu](inlay::World&, inlay::Entity, const GpuMesh& mesh) {
  ///       gpu.release(mesh.buffer);
  ///     });
  template <class T, class F>
  Observer on_drop(F observer) {
    constexpr bool droppable = detail::is_transient<T> && std::is_move_constructible_v<T>;
    static_assert(droppable,
                  "inlay: on_drop is for a transient type that can be moved. For any other, use "
                  "on_remove and on_reset.");
    constexpr bool fits = std::is_invocable_v<F&, World&, Entity, const T&>;
    static_assert(fits,
                  "inlay: an on_drop observer takes (inlay::World&, inlay::Entity, const T&).");
    if constexpr (droppable && fits) {
      return connect(detail::ObserverEvent::remove, &detail::type_info<T>,
                     Callback([call = std::move(observer)](World& world, Entity entity) mutable {
                       const void* value =
                           detail::dropped_value(*world.storage_, entity, detail::type_info<T>);
                       call(world, entity, *static_cast<const T*>(value));
                     }),
                     &detail::move_construct<T>);
    }
    return {};
  }

  // Events

  /// `send(event)` or `send(event, cause)` sends an event to the systems that read its type, and
  /// returns its EventId.
  ///
  ///     world.send(Hit{goblin, 5});
  template <class T, class... Cause>
  auto send(T event, Cause... cause) {
    constexpr bool included = requires { sizeof(detail::Sender<T>); };
    static_assert(included, "inlay: send needs <inlay/schedule.hpp>.");
    if constexpr (included) return detail::Sender<T>::send(*this, std::move(event), cause...);
  }

  // Snapshots

  /// Copies the world's state, apart from transient types. Blocks that have not changed are shared
  /// with the last snapshot taken or restored, if that still exists, so the cost follows what was
  /// written. Throws on a value that cannot be copied, and inside a loop, an observer or a system.
  ///
  ///     inlay::Snapshot before = world.snapshot();
  ///     world.destroy(goblin);
  ///     world.restore(before);  // the goblin is back, under the same handle
  [[nodiscard]] Snapshot snapshot();

  /// Brings back a snapshot of this or any other world, copying only the blocks that differ. The
  /// same calls then give the same handles again. It discards pending commands. If a copy throws,
  /// the world is as it was. Throws inside a loop, an observer or a system.
  void restore(const Snapshot& snapshot);

 private:
  friend struct detail::Internals;
  using Callback = detail::Function<void(World&, Entity)>;

  World(WorldOptions options, const void* binary);

  template <class F>
  Observer observe(detail::ObserverEvent observer_event, const detail::TypeInfo* type, F observer) {
    constexpr bool fits = std::is_invocable_v<F&, World&, Entity>;
    static_assert(fits, "inlay: an observer takes (inlay::World&, inlay::Entity).");
    if constexpr (fits) return connect(observer_event, type, Callback(std::move(observer)));
    return {};
  }

  Observer connect(detail::ObserverEvent observer_event, const detail::TypeInfo* type,
                   Callback callback, detail::MoveValue move_dropped = nullptr);
  [[noreturn]] static void fail_has_resource(const detail::TypeInfo& type);

  /// Never null.
  detail::Storage* storage_;
};

namespace detail {

/// How the other modules reach what the public classes keep private.
struct Internals {
  static Storage& storage(const World& world) noexcept { return *world.storage_; }

  static const WorldImage* image(const Snapshot& snapshot) noexcept { return snapshot.image_; }

  static Observer observe(World& world, ObserverEvent observer_event, const TypeInfo* type,
                          World::Callback callback) {
    return world.connect(observer_event, type, std::move(callback));
  }

  template <class Q>
  static Selection selection(const Q& query) noexcept {
    return query.selection();
  }

  template <class Q>
  static Q query(Storage& storage, const SystemAccess* access) noexcept {
    return Q(storage, access);
  }
};

}  // namespace detail
}  // namespace inlay
