// What stands behind an Index: a transient resource that catches up with its column when asked.
#pragma once

#include <inlay/core/detail/function.hpp>
#include <inlay/core/world.hpp>
#include <inlay/relation/entity_list.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <memory>
#include <string_view>
#include <tuple>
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

  [[nodiscard]] INLAY_INLINE bool is_stale() const noexcept {
#if defined(__GNUC__)
    return __atomic_load_n(&stale_, __ATOMIC_ACQUIRE);
#else
    return std::atomic_ref<bool>(stale_).load(std::memory_order_acquire);
#endif
  }

  /// Calls `update(self, blocks)` with the blocks that have changed. Threads may call it together.
  void catch_up(void (*update)(void* self, std::span<const std::uint32_t> blocks), void* self);

 private:
  struct Progress;

  mutable bool stale_ = true;
  std::unique_ptr<Progress> progress_;
};

template <class Key>
concept IsTupleLike = requires { std::tuple_size<Key>::value; };

template <class Key>
concept HasStdHash = requires(const Key& key) { std::hash<Key>()(key); };

template <class Key>
constexpr bool is_hashable() noexcept {
  if constexpr (HasStdHash<Key> || std::has_unique_object_representations_v<Key>) {
    return std::equality_comparable<Key> || std::has_unique_object_representations_v<Key>;
  } else if constexpr (IsTupleLike<Key>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_hashable<std::remove_cvref_t<std::tuple_element_t<I, Key>>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<Key>>{});
  } else {
    return false;
  }
}

/// Hashes with one argument, and compares with two.
struct KeyTraits {
  template <class Key>
  std::size_t operator()(const Key& key) const {
    std::uint64_t hash = 0;
    if constexpr (HasStdHash<Key>) {
      hash = std::hash<Key>()(key);
    } else if constexpr (IsTupleLike<Key>) {
      std::apply([&](const auto&... parts) { ((hash = mix_hash(hash, (*this)(parts))), ...); },
                 key);
    } else {
      std::uint64_t words[(sizeof(Key) + 7) / 8] = {};
      std::memcpy(words, &key, sizeof(Key));
      for (const std::uint64_t word : words) hash = mix_hash(hash, word);
    }
    return static_cast<std::size_t>(hash);
  }

  template <class Key>
  bool operator()(const Key& left, const Key& right) const {
    if constexpr (std::equality_comparable<Key>) {
      return left == right;
    } else {
      return std::memcmp(&left, &right, sizeof(Key)) == 0;
    }
  }
};

/// The key function of an index on a whole component.
struct WholeValue {
  template <class T>
  const T& operator()(const T& value) const noexcept {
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
  INLAY_INLINE const EntityList* find(const Key& key) {
    if (!INLAY_LIKELY(!watch_.is_stale())) {
      watch_.catch_up(
          [](void* self, std::span<const std::uint32_t> blocks) {
            static_cast<IndexTable*>(self)->update(blocks);
          },
          this);
    }
    const auto found = buckets_.find(key);
    return found != buckets_.end() ? &found->second.entities : nullptr;
  }

 private:
  struct Bucket {
    EntityList entities;
    /// It is in `untidy_`, and may list entities that have left, twice, or out of order.
    bool untidy = false;
  };

  using Buckets = std::unordered_map<Key, Bucket, KeyTraits, KeyTraits>;
  using Entry = typename Buckets::value_type;

  struct Slot {
    Entry* entry = nullptr;
    Entity entity;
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
    for (; !untidy_.empty(); untidy_.pop_back()) tidy(*untidy_.back());
  }

  void file(Slot& slot, Entity entity, const Key& key) {
    if (slot.entry != nullptr && slot.entity == entity && KeyTraits()(slot.entry->first, key))
      return;
    take_out(slot);
    // A key that does not equal itself, such as NaN, could never be found or erased.
    if (!KeyTraits()(key, key)) return;
    Entry& entry = *buckets_.try_emplace(key).first;
    EntityList& entities = entry.second.entities;
    if (!entities.empty() && entities.end()[-1] >= entity) tidy_later(entry);
    entities.push_back(entity);
    slot = {&entry, entity};
  }

  void take_out(Slot& slot) {
    if (slot.entry != nullptr) tidy_later(*slot.entry);
    slot = {};
  }

  void tidy_later(Entry& entry) {
    if (!entry.second.untidy) untidy_.push_back(&entry);
    entry.second.untidy = true;
  }

  void tidy(Entry& entry) {
    kept_.clear();
    for (const Entity entity : entry.second.entities) {
      const auto block = blocks_.find(block_of(entity.index()));
      if (block == blocks_.end()) continue;
      const Slot& slot = block->second[entity.index() & 63];
      if (slot.entry == &entry && slot.entity == entity) kept_.push_back(entity);
    }
    if (kept_.empty()) {
      buckets_.erase(buckets_.find(entry.first));
      return;
    }
    std::sort(kept_.begin(), kept_.end());
    kept_.erase(std::unique(kept_.begin(), kept_.end()), kept_.end());
    Bucket bucket;
    for (const Entity entity : kept_) bucket.entities.push_back(entity);
    entry.second = std::move(bucket);
  }

  const Storage& storage_;
  ColumnWatch watch_;
  Buckets buckets_;
  std::unordered_map<std::uint32_t, std::array<Slot, 64>> blocks_;
  std::vector<Entry*> untidy_;
  std::vector<Entity> kept_;
};

}  // namespace inlay::detail

template <class T, auto KeyOf>
struct inlay::Traits<inlay::detail::IndexTable<T, KeyOf>> {
  static constexpr bool transient = true;
  /// Two files may each have a static key function of one name.
  static constexpr bool local = true;
};
