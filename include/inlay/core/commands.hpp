#pragma once

#include <inlay/core/detail/command_queue.hpp>
#include <inlay/core/detail/storage_ref.hpp>
#include <inlay/core/world.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace inlay {

/// Changes to a world that wait for apply, and then happen in the order given.
///
/// A command whose entity has died by then is skipped. Pending commands are discarded when the
/// world is cleared or restored, and when the Commands is destroyed. It follows a world that is
/// moved. Its memory is reused, so a steady stream of commands allocates nothing.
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
  /// A spawn that has not happened yet, and so has no handle.
  class PendingSpawn {
   public:
    /// Adds a command that calls `callback(world, entity)` with the new entity. Throws if the spawn
    /// has been applied or discarded since.
    template <class F>
    PendingSpawn then(F callback) const {
      constexpr bool fits = std::is_invocable_v<F&, World&, Entity>;
      static_assert(fits, "inlay: then's callback takes (inlay::World&, inlay::Entity).");
      if constexpr (fits) {
        commands_->queue_in_round(round_).push(
            [born = born_, call = std::move(callback)](World& world) mutable {
              if (world.alive(*born)) call(world, *born);
            });
      }
      return *this;
    }

   private:
    friend class Commands;
    PendingSpawn(Commands& commands, const Entity* born) noexcept
        : commands_(&commands), born_(born), round_(commands.round_) {}

    Commands* commands_;
    const Entity* born_;
    std::uint64_t round_;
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
  template <class T>
  void remove(Entity entity) {
    run([entity](World& world) { world.remove<T>(entity); });
  }

  void destroy(Entity entity) {
    run([entity](World& world) { world.destroy(entity); });
  }

  void disable(Entity entity);
  void enable(Entity entity);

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
  detail::CommandQueue& queue_in_round(std::uint64_t round);
  void discard_if_reset() noexcept;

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
