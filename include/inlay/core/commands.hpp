#pragma once

#include <inlay/core/detail/command_queue.hpp>
#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/world.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace inlay {
namespace detail {
template <class R>
struct Linker;
}

/// Changes to a world that wait for apply, and then happen in the order given.
///
/// A command is skipped if an entity that it names has died by then. Pending commands are discarded
/// when the world is cleared, restored or loaded, when a redefine changes a layout, and when the
/// Commands is destroyed. It follows a world that is moved. Its memory is reused, so a steady
/// stream of commands allocates nothing.
///
///     inlay::Commands commands(world);
///     world.each([&](inlay::Entity entity, const Health& health, const Position& position) {
///       if (health.points > 0) return;
///       commands.destroy(entity);
///       commands.spawn(Corpse{}, position);
///     });
///     commands.apply();
class Commands {
 public:
  /// A spawn that has not happened yet, and so has no handle. Until apply, the other calls of its
  /// Commands take it in place of one. They throw if it has been applied or discarded since.
  ///
  ///     auto ship = commands.spawn(Hull{});
  ///     commands.set_parent(commands.spawn(Turret{}), ship);
  class PendingSpawn {
   public:
    /// Adds a command that calls `callback(world, entity)` with the new entity. Throws if the spawn
    /// has been applied or discarded since.
    template <class F>
    PendingSpawn then(F callback) const {
      constexpr bool fits = std::is_invocable_v<F&, World&, Entity>;
      static_assert(fits, "inlay: then's callback takes (inlay::World&, inlay::Entity).");
      if constexpr (fits) {
        commands_->run_on(*this, "then", std::move(callback));
      }
      return *this;
    }

   private:
    friend class Commands;
    /// Not a default constructor, which would make `destroy({})` ambiguous.
    explicit PendingSpawn(std::nullptr_t) noexcept {}
    PendingSpawn(Commands& commands, const Entity* born) noexcept
        : commands_(&commands), born_(born), round_(commands.round_) {}

    Commands* commands_ = nullptr;
    const Entity* born_ = nullptr;
    std::uint64_t round_ = 0;
  };

  /// An Entity or a PendingSpawn.
  class Target {
   public:
    Target() noexcept = default;
    Target(Entity entity) noexcept : entity_(entity) {}
    Target(PendingSpawn spawn) noexcept : spawn_(spawn) {}

   private:
    friend class Commands;
    [[nodiscard]] Entity handle() const noexcept {
      return spawn_.born_ != nullptr ? *spawn_.born_ : entity_;
    }

    Entity entity_;
    PendingSpawn spawn_{nullptr};
  };

  explicit Commands(World& world) noexcept;

  /// World::spawn. The entity gets its handle at apply.
  template <class... Components>
  PendingSpawn spawn(Components&&... components) {
    const Entity* const born =
        queue().push<true>([... kept = std::forward<Components>(components)](World& world) mutable {
          return world.spawn(std::move(kept)...);
        });
    return {*this, born};
  }

  /// World::set.
  template <class Component>
  void set(Entity entity, Component component) {
    run([entity, kept = std::move(component)](World& world) mutable {
      if (world.alive(entity)) world.set(entity, std::move(kept));
    });
  }

  /// World::emplace, from copies of `args`.
  template <class T, class... Args>
  void emplace(Entity entity, Args... args) {
    run([entity, ... kept = std::move(args)](World& world) mutable {
      if (world.alive(entity)) world.emplace<T>(entity, std::move(kept)...);
    });
  }

  /// World::remove.
  template <class T, class... More>
  void remove(Entity entity) {
    run([entity](World& world) { world.remove<T, More...>(entity); });
  }

  /// World::remove_all, of the entities that have a T at apply.
  template <class T>
  void remove_all() {
    run([](World& world) { world.remove_all<T>(); });
  }

  void destroy(Entity entity) {
    run([entity](World& world) { world.destroy(entity); });
  }

  /// A destroy for each entity that matches now. Throws if the query is of another world.
  template <class... Terms>
  void destroy_all(const Query<Terms...>& matches) {
    detail::require_own_query(*storage_, *matches.storage_, "destroy_all", false);
    for (const Entity entity : matches.handles()) destroy(entity);
  }

  void disable(Entity entity);
  void enable(Entity entity);

  // The same for a pending spawn

  template <class Component>
  void set(PendingSpawn spawn, Component component) {
    run_on(spawn, "set", [kept = std::move(component)](World& world, Entity entity) mutable {
      world.set(entity, std::move(kept));
    });
  }

  template <class T, class... Args>
  void emplace(PendingSpawn spawn, Args... args) {
    run_on(spawn, "emplace", [... kept = std::move(args)](World& world, Entity entity) mutable {
      world.emplace<T>(entity, std::move(kept)...);
    });
  }

  template <class T, class... More>
  void remove(PendingSpawn spawn) {
    run_on(spawn, "remove", [](World& world, Entity entity) { world.remove<T, More...>(entity); });
  }

  void destroy(PendingSpawn spawn);
  void disable(PendingSpawn spawn);
  void enable(PendingSpawn spawn);

  // Parents and links, as the functions of <inlay/relation.hpp> make them

  /// A null parent makes `child` a root. If the parent has died, a child that is a pending spawn is
  /// destroyed, as it would have been a moment later. If it would make a cycle, apply throws.
  void set_parent(Target child, Target parent);

  template <class R>
  void link(Target source, Target target, R data = {}) {
    if constexpr (check_links<R>()) {
      run_on(source, target, "link",
             [kept = std::move(data)](World& world, Entity from, Entity to) mutable {
               if (to) detail::Linker<R>::add(world, from, to, std::move(kept));
             });
    }
  }

  template <class R>
  void unlink(Target source, Target target) {
    if constexpr (check_links<R>()) run_on(source, target, "unlink", &detail::Linker<R>::remove);
  }

  template <class R>
  void unlink(Target source) {
    if constexpr (check_links<R>()) {
      run_on(source, {}, "unlink",
             [](World& world, Entity from, Entity) { detail::Linker<R>::remove_all(world, from); });
    }
  }

  /// Adds a command that calls `callback(world)`.
  template <class F>
  void run(F callback) {
    constexpr bool fits = std::is_invocable_v<F&, World&>;
    static_assert(fits, "inlay: run's callback takes (inlay::World&).");
    if constexpr (fits) queue().push(std::move(callback));
  }

  /// Runs the pending commands, and any that they add. If one throws, the changes so far stay and
  /// the rest are dropped.
  void apply();

  /// Drops the pending commands.
  void discard() noexcept;

  /// How many commands are pending.
  [[nodiscard]] std::size_t size() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

 private:
  friend struct detail::Internals;

  /// Where the next command goes: inside par_each, the calling thread's buffer.
  INLAY_INLINE detail::CommandQueue& queue() {
    const bool direct = !detail::may_be_in_par_each() && resets_ == storage_->resets;
    return INLAY_LIKELY(direct) ? queue_ : queue_slowly();
  }

  detail::CommandQueue& queue_slowly();
  /// The same, for a command that names this spawn. Throws unless that is pending here.
  detail::CommandQueue& queue_for(const PendingSpawn& spawn, const char* call);
  void discard_if_reset() noexcept;

  /// Adds a command that calls `action(world, entity)`, if the spawned entity is alive.
  template <class F>
  void run_on(const PendingSpawn& spawn, const char* call, F action) {
    queue_for(spawn, call)
        .push([born = spawn.born_, kept = std::move(action)](World& world) mutable {
          if (world.alive(*born)) kept(world, *born);
        });
  }

  /// The same for two entities, of which the second may be null.
  template <class F>
  void run_on(const Target& first, const Target& second, const char* call, F action) {
    for (const Target* target : {&first, &second}) {
      if (target->spawn_.born_ != nullptr) queue_for(target->spawn_, call);
    }
    run([first, second, kept = std::move(action)](World& world) mutable {
      const Entity other = second.handle();
      if (world.alive(first.handle()) && (!other || world.alive(other))) {
        kept(world, first.handle(), other);
      }
    });
  }

  template <class R>
  static constexpr bool check_links() noexcept {
    constexpr bool included = requires { sizeof(detail::Linker<R>); };
    static_assert(included, "inlay: link and unlink need <inlay/relation.hpp>.");
    return included;
  }

  detail::StorageRef storage_;
  detail::CommandQueue queue_;
  /// The world's count of resets when the pending commands were given.
  std::uint64_t resets_;
  /// Incremented whenever the queue is emptied, so that a PendingSpawn can tell that it is stale.
  std::uint64_t round_ = 0;
  /// How many calls of apply are running.
  unsigned applying_ = 0;
};

}  // namespace inlay
