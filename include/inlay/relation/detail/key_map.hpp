// The hash table of an index. It is flat, because a lookup's time is that of its cache misses.
#pragma once

#include <inlay/core/detail/type_info.hpp>

#include <concepts>
#include <cstring>
#include <functional>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

namespace inlay::detail {

template <class Key>
concept HasStdHash = requires(const Key& key) { std::hash<Key>()(key); };

template <class Key>
constexpr bool is_hashable() noexcept {
  if constexpr (HasStdHash<Key> || std::has_unique_object_representations_v<Key>) {
    return std::equality_comparable<Key> || std::has_unique_object_representations_v<Key>;
  } else if constexpr (HasTupleProtocol<Key>) {
    return []<std::size_t... I>(std::index_sequence<I...>) {
      return (is_hashable<std::remove_cvref_t<std::tuple_element_t<I, Key>>>() && ...);
    }(std::make_index_sequence<std::tuple_size_v<Key>>{});
  } else {
    return false;
  }
}

template <class Key>
INLAY_INLINE std::uint64_t hash_key(const Key& key) {
  std::uint64_t hash = 0;
  if constexpr (HasStdHash<Key>) {
    hash = mix_hash(0, std::hash<Key>()(key));
  } else if constexpr (HasTupleProtocol<Key>) {
    std::apply([&](const auto&... parts) { ((hash = mix_hash(hash, hash_key(parts))), ...); }, key);
  } else {
    std::uint64_t words[(sizeof(Key) + 7) / 8] = {};
    std::memcpy(words, &key, sizeof(Key));
    for (const std::uint64_t word : words) hash = mix_hash(hash, word);
  }
  return hash;
}

template <class Key>
INLAY_INLINE bool same_key(const Key& left, const Key& right) {
  if constexpr (std::equality_comparable<Key>) {
    return left == right;
  } else {
    return std::memcmp(&left, &right, sizeof(Key)) == 0;
  }
}

/// A hash map with linear probing, at most half full. Inserting and erasing move entries.
template <class Key, class Mapped>
class KeyMap {
 public:
  struct Entry {
    std::optional<Key> key;
    Mapped mapped{};
  };

  /// The key's entry, or else the empty one that it would take.
  INLAY_INLINE Entry& find(const Key& key) {
    std::size_t bucket = home_bucket(key);
    while (entries_[bucket].key && !same_key(*entries_[bucket].key, key))
      bucket = (bucket + 1) & mask_;
    return entries_[bucket];
  }

  /// The key has no entry yet.
  void insert(const Key& key, Mapped mapped) {
    if (2 * size_ >= mask_) grow();
    find(key) = {key, std::move(mapped)};
    ++size_;
  }

  /// Backward-shift deletion, which needs no tombstones: each later entry whose probe passed over
  /// the gap moves back into it.
  void erase(Entry& entry) {
    auto gap = static_cast<std::size_t>(&entry - entries_.data());
    for (std::size_t next = (gap + 1) & mask_; entries_[next].key; next = (next + 1) & mask_) {
      if (((next - home_bucket(*entries_[next].key)) & mask_) < ((next - gap) & mask_)) continue;
      entries_[gap] = std::move(entries_[next]);
      gap = next;
    }
    entries_[gap] = {};
    --size_;
  }

 private:
  /// Where a key's probe starts. It uses the hash's high bits, which a multiplication mixes best.
  INLAY_INLINE std::size_t home_bucket(const Key& key) const {
    return static_cast<std::size_t>(hash_key(key) >> shift_);
  }

  void grow() {
    std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(2 * entries_.size()));
    mask_ = entries_.size() - 1;
    --shift_;
    for (Entry& entry : old) {
      if (entry.key) find(*entry.key) = std::move(entry);
    }
  }

  std::vector<Entry> entries_ = std::vector<Entry>(16);
  std::size_t mask_ = 15;
  unsigned shift_ = 60;
  std::size_t size_ = 0;
};

}  // namespace inlay::detail
