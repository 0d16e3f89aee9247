// The data behind an Index: a hash map from each key to its entities.
//
// Writes do not update the map. They only record, in a ColumnWatch, which slots may have changed.
// The next lookup reads those slots' keys again, and moves the entities whose key differs from the
// one that they are indexed under. So any number of writes to a value between two lookups cost one
// update, and the index stays right whether a value changed by `set`, a loop or a restore. The map
// is a transient resource, and no part of snapshots.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/world.hpp>
#include <inlay/relation/detail/entity_set.hpp>
#include <inlay/relation/detail/key_map.hpp>

#include <array>
#include <functional>
#include <memory>
#include <vector>

namespace inlay::detail {

/// Collects the slots of one column that have been written, added or removed. At first, every slot
/// with a value counts as changed.
class ColumnWatch {
 public:
  /// It may pass over entities that lack a `required` type, and collects those that gain or lose
  /// one.
  ColumnWatch(World& world, const TypeInfo& type,
              std::initializer_list<const TypeInfo*> required = {});
  ColumnWatch(const ColumnWatch&) = delete;
  ColumnWatch& operator=(const ColumnWatch&) = delete;
  ~ColumnWatch();

  [[nodiscard]] INLAY_INLINE bool is_stale() const noexcept { return acquire_flag(stale_); }

  /// Calls `update(self, block, slots)` for the slots that have changed, and forgets them. Systems
  /// that only read the column may call it at the same time: one does the work while the others
  /// wait.
  void catch_up(void (*update)(void* self, std::uint32_t block, Word mask), void* self);

  /// Makes every value count as changed.
  void mark_all_changed() noexcept;

 private:
  struct Pending;

  mutable bool stale_ = true;
  std::unique_ptr<Pending> pending_;
};

/// The key function of an index on a whole component.
struct WholeValue {
  template <class T>
  T operator()(const T& value) const {
    return value;
  }
};

template <class T, auto KeyOf>
class IndexTable {
 public:
  using Key = std::decay_t<std::invoke_result_t<decltype(KeyOf), const T&>>;

  explicit IndexTable(World& world)
      : storage_(Internals::storage(world)), watch_(world, type_info<T>) {}

  /// The result is good until the column next changes.
  INLAY_INLINE const EntitySet& find(const Key& key) {
    if (!INLAY_LIKELY(!watch_.is_stale())) {
      watch_.catch_up([](void* self, std::uint32_t block,
                         Word mask) { static_cast<IndexTable*>(self)->update(block, mask); },
                      this);
    }
    return by_key_.find(key).mapped;
  }

  /// Frees its memory. The next lookup builds it again.
  void clear() {
    by_key_ = {};
    blocks_ = Blocks();
    watch_.mark_all_changed();
  }

 private:
  /// The key and the entity under which one slot of the column is in the map. The old key is needed
  /// to take it out again. Empty if the slot is not in the map.
  struct Indexed {
    std::optional<Key> key;
    Entity entity;
  };

  using Blocks = std::vector<std::unique_ptr<std::array<Indexed, 64>>>;

  void update(std::uint32_t block, Word changed) {
    const ColumnHead& column = column_of<T>(storage_);
    if (block >= blocks_.size()) blocks_.resize(storage_.slot_count >> 6);
    auto& entries = blocks_[block];
    if (!entries) entries = std::make_unique<std::array<Indexed, 64>>();
    for (const std::uint32_t position : SetBits(changed)) {
      const std::uint32_t index = block << 6 | position;
      if (has_value(column, index)) {
        insert((*entries)[position], storage_.entity_at(index),
               std::invoke(KeyOf, value_at<const T>(column, index)));
      } else {
        erase((*entries)[position]);
      }
    }
    if (presence(column, block) == 0) entries.reset();
  }

  void insert(Indexed& slot, Entity entity, const Key& key) {
    if (slot.key && slot.entity == entity && same_key(*slot.key, key)) return;
    erase(slot);
    // A key that does not equal itself, such as NaN, could never be found or erased.
    if (!same_key(key, key)) return;
    slot = {key, entity};
    OnExit undo([&] { slot = {}; });
    if (auto& entry = by_key_.find(key); entry.key) {
      entry.mapped.insert(entity);
    } else {
      by_key_.insert(key, EntitySet(entity));
    }
    undo.cancel();
  }

  void erase(Indexed& slot) {
    if (!slot.key) return;
    auto& entry = by_key_.find(*slot.key);
    entry.mapped.size() > 1 ? entry.mapped.erase(slot.entity) : by_key_.erase(entry);
    slot = {};
  }

  const Storage& storage_;
  ColumnWatch watch_;
  KeyMap<Key, EntitySet> by_key_;
  /// By block number. Null where the column has no values.
  Blocks blocks_;
};

}  // namespace inlay::detail

template <class T, auto KeyOf>
struct inlay::Traits<inlay::detail::IndexTable<T, KeyOf>> {
  static constexpr bool transient = true;
  /// Two files may each have a static key function of one name.
  static constexpr bool local = true;

  static void on_lifecycle(World& world, const detail::LifecycleEvent& event) {
    if (event.kind != detail::LifecycleEvent::shrinking) return;
    world.edit_resource<detail::IndexTable<T, KeyOf>>().clear();
  }
};
