#include <inlay/schedule/entity_locks.hpp>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <set>

#include "core/state.hpp"

namespace inlay {
namespace detail {

/// Which entities are locked, and which threads have guards. Entities and threads are hashed to
/// shards with a mutex each, so that threads seldom contend.
class LockTable {
 public:
  explicit LockTable(State& state) noexcept : storage(state) {}

  /// Locks an entity. False if it is dead, or if it is locked already and `wait` is false.
  bool acquire(Entity entity, bool wait) {
    Shard& shard = shard_of(entity);
    std::unique_lock lock(shard.mutex);
    const auto is_free = [&] { return std::ranges::count(shard.held, entity) == 0; };
    if (wait) shard.freed.wait(lock, is_free);
    if (!is_free() || !storage->is_alive(entity) || shard.destroyed.contains(entity)) return false;
    shard.held.push_back(entity);
    return true;
  }

  void release(Entity entity) noexcept {
    Shard& shard = shard_of(entity);
    const std::lock_guard lock(shard.mutex);
    std::erase(shard.held, entity);
    shard.freed.notify_all();
  }

  void mark_destroyed(Entity entity) {
    Shard& shard = shard_of(entity);
    const std::lock_guard lock(shard.mutex);
    shard.destroyed.insert(entity);
  }

  /// Counts one more guard for a thread. Throws if waiting could deadlock, or after `close`.
  void add_guard(std::thread::id thread, bool will_wait) {
    Shard& shard = shard_of(thread);
    const std::lock_guard lock(shard.mutex);
    if (ended_) fail("lock: this EntityLocks has ended.");
    if (will_wait && std::ranges::count(shard.guard_threads, thread) != 0) {
      fail(
          "lock: this thread already has a guard, so waiting for more could deadlock. Lock all the "
          "entities in one call, or use try_lock.");
    }
    shard.guard_threads.push_back(thread);
  }

  void remove_guard(std::thread::id thread) noexcept {
    Shard& shard = shard_of(thread);
    const std::lock_guard lock(shard.mutex);
    shard.guard_threads.erase(std::ranges::find(shard.guard_threads, thread));
  }

  /// Refuses new guards from now on. False if it already did.
  bool close() {
    // `ended_` is read under any one shard's mutex, so it is written under all.
    std::vector<std::unique_lock<std::mutex>> locks;
    for (Shard& shard : shards_) {
      locks.emplace_back(shard.mutex);
      if (shard.guard_threads.empty()) continue;
      fail("EntityLocks::end: a guard still exists. Join the threads, or unlock it, first.");
    }
    return !std::exchange(ended_, true);
  }

  std::set<Entity> take_destroyed() {
    std::set<Entity> all;
    for (Shard& shard : shards_) all.merge(shard.destroyed);
    return all;
  }

  StorageRef storage;

 private:
  struct alignas(64) Shard {
    std::mutex mutex;
    std::condition_variable freed;
    std::vector<Entity> held;
    std::set<Entity> destroyed;
    /// A thread is here once for each guard that it has.
    std::vector<std::thread::id> guard_threads;
  };

  template <class Key>
  Shard& shard_of(Key key) noexcept {
    return shards_[mix_hash(0, std::hash<Key>()(key)) % shards_.size()];
  }

  std::array<Shard, 32> shards_;
  bool ended_ = false;
};

}  // namespace detail

EntityGuard& EntityGuard::operator=(EntityGuard&& other) noexcept {
  if (this == &other) return *this;
  unlock();
  table_ = std::exchange(other.table_, nullptr);
  entities_ = std::exchange(other.entities_, {});
  thread_ = other.thread_;
  return *this;
}

void EntityGuard::destroy(Entity entity) {
  storage_for(entity, "destroy");
  table_->mark_destroyed(entity);
  table_->release(entity);
  std::erase(entities_, entity);
}

void EntityGuard::unlock() noexcept {
  if (table_ == nullptr) return;
  for (const Entity entity : entities_) table_->release(entity);
  entities_.clear();
  std::exchange(table_, nullptr)->remove_guard(thread_);
}

detail::Storage& EntityGuard::storage_for(Entity entity, const char* call) const {
  if (!std::ranges::binary_search(entities_, entity)) {
    detail::fail(std::string(call) + ": this guard does not hold entity " + to_string(entity) +
                 (table_ == nullptr ? ". It is empty: test a guard before using it."
                                    : ". Lock it with the others."));
  }
  return *table_->storage;
}

EntityLocks::EntityLocks(World& world) {
  detail::State& state = detail::state_of(world);
  require_idle(state, "EntityLocks");
  table_ = std::make_unique<detail::LockTable>(state);
  state.set_lock(detail::Lock::guards);
}

EntityLocks::~EntityLocks() { end(); }

EntityGuard EntityLocks::acquire(std::span<const Entity> entities, bool wait) {
  // Every thread takes its entities in the same order, so no two can wait for each other.
  std::vector<Entity> wanted(entities.begin(), entities.end());
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());

  EntityGuard guard;
  guard.entities_.reserve(wanted.size());
  guard.thread_ = std::this_thread::get_id();
  table_->add_guard(guard.thread_, wait);
  guard.table_ = table_.get();
  for (const Entity entity : wanted) {
    if (!table_->acquire(entity, wait)) return {};
    guard.entities_.push_back(entity);
  }
  return guard;
}

void EntityLocks::end() {
  detail::State& state = state_of(*table_->storage);
  if (!table_->close() || state.lock != detail::Lock::guards) return;
  state.set_lock(detail::Lock::none);
  detail::FirstFailure failure;
  for (const Entity entity : table_->take_destroyed()) {
    failure.attempt([&] { state.owner->destroy(entity); });
  }
  failure.rethrow();
}

}  // namespace inlay
