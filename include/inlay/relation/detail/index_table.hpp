// What stands behind an Index: a transient resource that catches up with its column when asked.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/world.hpp>
#include <inlay/relation/detail/key_map.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

namespace inlay::detail {

/// Knows when a column has changed, and in which blocks.
class ColumnWatch {
 public:
  ColumnWatch(World& world, const TypeInfo& type);
  ColumnWatch(const ColumnWatch&) = delete;
  ColumnWatch& operator=(const ColumnWatch&) = delete;
  ~ColumnWatch();

  [[nodiscard]] INLAY_INLINE bool is_stale() const noexcept { return acquire_flag(stale_); }

  /// Calls `update(self, blocks)` with the blocks that have changed. Threads may call it together.
  void catch_up(void (*update)(void* self, std::span<const std::uint32_t> blocks), void* self);

 private:
  struct Progress;

  mutable bool stale_ = true;
  std::unique_ptr<Progress> progress_;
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

  /// In index order. It is good until the column next changes.
  INLAY_INLINE std::span<const Entity> find(const Key& key) {
    if (!INLAY_LIKELY(!watch_.is_stale())) {
      watch_.catch_up(
          [](void* self, std::span<const std::uint32_t> blocks) {
            static_cast<IndexTable*>(self)->update(blocks);
          },
          this);
    }
    const Entry& entry = buckets_.find(key);
    if (!entry.key) return {};
    const Bucket& bucket = entry.mapped;
    return bucket.crowd ? std::span<const Entity>(bucket.crowd->entities)
                        : std::span(&bucket.only, 1);
  }

 private:
  struct Crowd {
    std::vector<Entity> entities;
    /// It is in `untidy_`, and may list entities that have left, twice, or out of order.
    bool untidy = false;
  };

  struct Bucket {
    Entity only;
    /// Null while there has been only one.
    std::unique_ptr<Crowd> crowd;
  };

  using Entry = typename KeyMap<Key, Bucket>::Entry;

  /// What an index is filed under.
  struct Slot {
    std::optional<Key> key;
    Entity entity;

    [[nodiscard]] bool is(Entity other, const Key& its_key) const {
      return key && entity == other && same_key(*key, its_key);
    }
  };

  void update(std::span<const std::uint32_t> blocks) {
    const ColumnHead& column = column_of<T>(storage_);
    for (const std::uint32_t block : blocks) {
      std::array<Slot, 64>& slots = blocks_[block];
      for (std::uint32_t index = block << 6; Slot & slot : slots) {
        if (has_value(column, index)) {
          file(slot, storage_.entity_at(index),
               std::invoke(KeyOf, value_at<const T>(column, index)));
        } else {
          take_out(slot);
        }
        ++index;
      }
      if (presence(column, block) == 0) blocks_.erase(block);
    }
    for (; !untidy_.empty(); untidy_.pop_back()) tidy(buckets_.find(untidy_.back()));
  }

  void file(Slot& slot, Entity entity, const Key& key) {
    if (slot.is(entity, key)) return;
    take_out(slot);
    // A key that does not equal itself, such as NaN, could never be found or erased.
    if (!same_key(key, key)) return;
    if (Entry& entry = buckets_.find(key); entry.key) {
      Bucket& bucket = entry.mapped;
      if (!bucket.crowd) bucket.crowd = std::make_unique<Crowd>(Crowd{{bucket.only}});
      if (bucket.crowd->entities.back() >= entity) tidy_later(entry);
      bucket.crowd->entities.push_back(entity);
    } else {
      buckets_.insert(key, {entity, nullptr});
    }
    slot = {key, entity};
  }

  void take_out(Slot& slot) {
    if (!slot.key) return;
    Entry& entry = buckets_.find(*slot.key);
    entry.mapped.crowd ? tidy_later(entry) : buckets_.erase(entry);
    slot = {};
  }

  void tidy_later(Entry& entry) {
    if (!entry.mapped.crowd->untidy) untidy_.push_back(*entry.key);
    entry.mapped.crowd->untidy = true;
  }

  void tidy(Entry& entry) {
    Crowd& crowd = *entry.mapped.crowd;
    std::vector<Entity>& entities = crowd.entities;
    std::erase_if(entities, [&](Entity entity) {
      const auto block = blocks_.find(block_of(entity.index()));
      return block == blocks_.end() || !block->second[entity.index() & 63].is(entity, *entry.key);
    });
    if (!std::is_sorted(entities.begin(), entities.end())) {
      std::sort(entities.begin(), entities.end());
    }
    entities.erase(std::unique(entities.begin(), entities.end()), entities.end());
    crowd.untidy = false;
    if (entities.empty()) buckets_.erase(entry);
  }

  const Storage& storage_;
  ColumnWatch watch_;
  KeyMap<Key, Bucket> buckets_;
  std::unordered_map<std::uint32_t, std::array<Slot, 64>> blocks_;
  std::vector<Key> untidy_;
};

}  // namespace inlay::detail

template <class T, auto KeyOf>
struct inlay::Traits<inlay::detail::IndexTable<T, KeyOf>> {
  static constexpr bool transient = true;
  /// Two files may each have a static key function of one name.
  static constexpr bool local = true;
};
