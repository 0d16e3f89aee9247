// The part of a world's data that inline code reads. The rest, State, is private to src/core.
// docs/architecture.md has a diagram.
//
// An entity's index says where all its components are. Bits 0 to 5 are its slot in a block of 64.
// The bits above are the number of that block, which splits again into a page (bits 12 and up) and
// one of that page's 64 segments (bits 6 to 11).
#pragma once

#include <inlay/core/detail/bits.hpp>
#include <inlay/core/detail/block_set.hpp>
#include <inlay/core/detail/type_info.hpp>
#include <inlay/core/entity.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace inlay::detail {

struct Column;
struct PageImage;

INLAY_INLINE constexpr std::uint32_t block_of(std::uint32_t index) noexcept { return index >> 6; }
INLAY_INLINE constexpr std::uint32_t slot_of(std::uint32_t index) noexcept { return index & 63; }
INLAY_INLINE constexpr std::uint32_t index_at(std::uint32_t block, std::uint32_t slot) noexcept {
  return block << 6 | slot;
}
INLAY_INLINE constexpr std::uint32_t page_of(std::uint32_t index) noexcept { return index >> 12; }
INLAY_INLINE constexpr std::uint32_t segment_of(std::uint32_t index) noexcept {
  return index >> 6 & 63;
}

INLAY_INLINE constexpr Entity make_entity(std::uint32_t index, std::uint32_t generation) noexcept {
  return Entity::from_bits(std::uint64_t{generation} << 32 | index);
}

/// When each of a page's 64 blocks last changed, for snapshots, hashes and replication.
///
/// A writer only raises a dirty flag, which is one store and safe on any thread. A reader first
/// flushes the flags: the world's version goes up, and each dirty block gets that version. Any
/// number of readers can then each ask what changed after the version that it last saw.
struct BlockVersions {
  alignas(64) bool dirty[64] = {};
  /// More dirty flags, a bit each, which a loop raises for many segments at once.
  Word dirty_segments = 0;
  /// The highest of `by_block`, the segments that have it, and the highest before it. They spare a
  /// reader that keeps up from comparing all 64.
  std::uint64_t version = 0;
  Word latest_segments = 0;
  std::uint64_t previous_version = 0;
  /// The *base*: a weak reference to the snapshot's page image that this page last equalled, good
  /// while that has `base_serial`. A segment whose version is at most `base_version` still equals
  /// its copy there.
  PageImage* base = nullptr;
  std::uint64_t base_serial = 0;
  std::uint64_t base_version = 0;
  std::uint64_t by_block[64] = {};
};

/// One column's segments for 64 neighbouring blocks. A segment is open while it has storage and is
/// listed in its Block, which it always is when its presence word is not zero.
struct Page {
  /// One bit for each slot that has a value.
  Word present[64] = {};
  /// Each segment's storage: an array of 64 values, a pointer list (see is_pooled) or, for a tag,
  /// null.
  void* values[64] = {};
  BlockVersions versions;
  /// The segments that are open, those of them that have pointer lists, and those of these that are
  /// turning into arrays.
  Word open = 0;
  Word pooled = 0;
  Word unpooling = 0;
  /// Goes up when a slot gets another address: when a segment opens, or a pooled one gains a value.
  std::uint64_t addresses_version = 0;
  Column* column = nullptr;
  std::uint32_t number = 0;
};

/// Whether a segment's storage is a pointer list, which has a pointer to each present value in slot
/// order. Such storage points one byte past the list's start, and an array's address is even.
INLAY_INLINE bool is_pooled(const void* storage) noexcept {
  return (reinterpret_cast<std::uintptr_t>(storage) & 1) != 0;
}

INLAY_INLINE void* pooled_storage(void** list) noexcept {
  return reinterpret_cast<char*>(list) + 1;
}

INLAY_INLINE void** pointers_of(void* storage) noexcept {
  return reinterpret_cast<void**>(static_cast<char*>(storage) - 1);
}

/// Where a slot's pointer is, or would be, in a pointer list.
INLAY_INLINE void** pointer_for(void* storage, Word present, std::uint32_t index) noexcept {
  return pointers_of(storage) + count_bits(present & bits_below(index));
}

/// A counter of structural changes: those to which entities exist, or which components they have.
/// It is a type of its own, so that the compiler can tell that a loop body which only writes
/// components leaves it alone.
enum class Structure : std::uint64_t {};

/// What one change adds: as much as a page has slots (see QueryIterator).
inline constexpr std::uint64_t structure_step = 4096;

/// How far structural changes reach: one more than the highest index whose entity, alive before
/// them, they may have changed.
enum class Reach : std::uint32_t { none = 0, all = ~std::uint32_t{0} };

INLAY_INLINE constexpr Reach reach_of(std::uint32_t index) noexcept { return Reach{index + 1}; }

/// The start of every Column.
struct ColumnHead {
  /// One for every page of the world. Where the type is absent, all point at one empty page.
  Page** pages = nullptr;
  /// Adding, replacing and removing a value takes no more than its bit, its bytes and its place, so
  /// in an array inline code may do it. Column::update_flags has the conditions.
  bool fast_path = false;
  /// An index or a change mark must be told of each value that is handed out mutable.
  bool watched = false;
  bool resource_dirty = false;
  std::uint32_t open_segments = 0;
  /// The world's Structure when a living entity last gained or lost the type.
  Structure restructured{};
  /// The world's resource of this type, if it has one.
  void* resource = nullptr;
};

/// What the world knows of one block, apart from its alive bits and generations. It fills two cache
/// lines.
struct alignas(64) Block {
  static constexpr std::uint32_t inline_segment_count = 9;

  /// Slots that a spawn may not take: alive, being built, deferred or retired.
  Word taken = 0;
  /// Slots whose generations have run out.
  Word retired = 0;
  /// Slots that were freed while freeing was deferred, as during a loop.
  Word deferred = 0;
  struct KindRecord* kind = nullptr;
  std::uint32_t segment_count = 0;
  std::uint32_t segment_capacity = inline_segment_count;
  /// How many of the open segments belong to columns that make a destroy slow.
  std::uint32_t slow_count = 0;
  /// How many must free a value's place when it goes: those that are pooled or poisoned.
  std::uint32_t freeing_count = 0;
  /// The blocks with deferred work form a list.
  std::uint32_t next_waiting = no_block;
  bool waiting = false;
  /// A short list is kept here, which spares a destroy one wait for memory.
  union {
    Page* inline_segments[inline_segment_count] = {};
    Page** spilled_segments;
  };

  [[nodiscard]] bool has_spilled() const noexcept {
    return segment_capacity > inline_segment_count;
  }

  /// The pages whose segment for this block is open. It moves when the world or the list grows.
  [[nodiscard]] std::span<Page* const> segments() const noexcept {
    return {INLAY_LIKELY(!has_spilled()) ? inline_segments : spilled_segments, segment_count};
  }

  [[nodiscard]] Page** segment_list() noexcept {
    return has_spilled() ? spilled_segments : inline_segments;
  }
};

/// A list of types that entities are spawned with, and the blocks of such entities that have a free
/// slot.
struct KindRecord {
  /// The lowest of its blocks that has room, or no_block.
  std::uint32_t first_with_room = no_block;
  std::uint32_t id = 0;
  /// Until it has two blocks at once, it does without `with_room`, whose size is that of the world.
  /// A world may have nearly as many kinds as entities.
  bool has_many_blocks = false;
  std::uint32_t only_block = no_block;
  BlockSet with_room;
  /// Ordered by address, which means nothing.
  std::vector<Column*> columns;
};

/// A spawn of more types than this is never inline.
inline constexpr std::size_t most_inline_types = 16;

/// What a spawn with one list of types needs: its kind and its columns. It also caches pointers
/// into the block that such spawns are filling, so that the next one is only a few stores.
struct SpawnPlan {
  struct Target {
    Word* present = nullptr;
    void* values = nullptr;
  };

  // The spawn cache. The block's segments are open and flagged as dirty. It is good while
  // `cached_epoch` is the world's `spawn_epoch`, and `block` is its kind's first with room. In a
  // world that poisons, it is the complement of that epoch.
  std::uint64_t cached_epoch = 0;
  std::uint32_t block = no_block;
  Word* taken = nullptr;
  Word* alive = nullptr;
  std::uint32_t* generations = nullptr;
  Target targets[most_inline_types];

  KindRecord* kind = nullptr;
  /// In the order of the list.
  std::vector<ColumnHead*> columns;
};

/// An entry of the column cache. It repeats what it points to, because the time that a call on one
/// entity takes is mostly that of its longest chain of loads.
struct ColumnEntry {
  std::uint64_t key = 0;
  /// `path_key(key, …)` if the column is on the fast path or only observers keep it off, or else
  /// zero.
  std::uint64_t fast_path_key = 0;
  ColumnHead* column = nullptr;
  Page** pages = nullptr;
};

INLAY_INLINE constexpr std::uint64_t path_key(std::uint64_t key, bool poisons,
                                              bool observed) noexcept {
  return key + (poisons ? 1 : 0) + (observed ? 2 : 0);
}

struct PlanEntry {
  std::uint64_t key = 0;
  SpawnPlan* plan = nullptr;
};

inline constexpr std::size_t column_cache_size = 1024;
inline constexpr std::size_t plan_cache_size = 512;

/// The entity records, and the caches through which inline code finds columns and spawn plans.
struct Storage {
  /// By index: the generation of the slot's present or last entity.
  std::uint32_t* generations = nullptr;
  /// By block.
  Word* alive = nullptr;
  Block* blocks = nullptr;
  /// By page: changes to generations, alive bits and kinds.
  BlockVersions* entity_versions = nullptr;
  /// A multiple of 4096.
  std::uint32_t slot_count = 0;
  /// `slot_count`, or zero while the world is locked, so that a writer's bounds check covers both.
  std::uint32_t writable_slots = 0;
  Structure structure{};
  /// Its value after the last change that was not to one column alone.
  Structure restructured{};
  std::size_t size = 0;
  /// Incremented by any change that invalidates the block cached in a SpawnPlan.
  std::uint64_t spawn_epoch = 1;
  bool locked = false;
  bool avx2 = false;
  /// Of the changes since the outermost loop last looked. If that has passed it, it need not match
  /// again.
  Reach reach{};
  /// Follows the world when it is moved. Null once it is gone.
  World* owner = nullptr;
  /// Counts clears, restores, loads and changes of layout, each of which discards pending commands.
  std::uint64_t resets = 0;
  /// By the hash of a type's name, so that inline code finds its entry at a constant offset.
  alignas(32) ColumnEntry column_cache[column_cache_size];
  PlanEntry plan_cache[plan_cache_size];

  /// Counts a structural change.
  INLAY_INLINE void restructure(Reach its_reach = Reach::all) noexcept {
    restructured = count_change(its_reach, true);
  }

  /// The same for one that adds or removes values in one column, and does nothing else.
  INLAY_INLINE void restructure(ColumnHead& column, Reach its_reach, bool changed = true) noexcept {
    column.restructured = count_change(its_reach, changed);
  }

  INLAY_INLINE Structure count_change(Reach its_reach, bool changed) noexcept {
    reach = its_reach > reach ? its_reach : reach;
    return structure =
               Structure{static_cast<std::uint64_t>(structure) + (changed ? structure_step : 0)};
  }

  /// Whether `entity` is the slot's present or last entity. With a presence bit, it is alive.
  INLAY_INLINE bool is_current(Entity entity, std::uint32_t limit) const noexcept {
    return entity.index() < limit && generations[entity.index()] == entity.generation();
  }

  INLAY_INLINE bool is_alive(Entity entity, std::uint32_t limit) const noexcept {
    return is_current(entity, limit) && has_bit(alive[block_of(entity.index())], entity.index());
  }

  INLAY_INLINE bool is_alive(Entity entity) const noexcept { return is_alive(entity, slot_count); }

  INLAY_INLINE Entity entity_at(std::uint32_t index) const noexcept {
    return make_entity(index, generations[index]);
  }
};

/// The column of `type`, or an empty one that must not be written. It changes nothing, so any
/// number of threads may call it. Throws if the world knows the name with another layout.
ColumnHead& find_column(const Storage& storage, const TypeInfo& type);

/// The same, but empty where that throws. So a loop that calls only this can keep the world's
/// pointers in registers.
INLAY_PURE ColumnHead& peek_column(const Storage& storage, const TypeInfo& type) noexcept;

/// As find_column if the cache has it, or else null.
INLAY_INLINE ColumnHead* cached_column(const Storage& storage, const TypeInfo& type) noexcept {
  const ColumnEntry& entry = storage.column_cache[type.name_hash % column_cache_size];
  return INLAY_LIKELY(entry.key == cache_key(type.anchor, type.layout_hash)) ? entry.column
                                                                             : nullptr;
}

template <class T>
INLAY_INLINE const ColumnEntry& cache_entry(const Storage& storage) noexcept {
  constexpr std::size_t place = type_info<T>.name_hash % column_cache_size;
  return storage.column_cache[place];
}

template <class T>
INLAY_INLINE std::uint64_t column_key() noexcept {
  constexpr std::uint64_t layout_hash = type_info<T>.layout_hash;
  return cache_key(&type_anchor<T>, layout_hash);
}

template <class T>
INLAY_INLINE ColumnHead& column_of(const Storage& storage) {
  const ColumnEntry& entry = cache_entry<T>(storage);
  if (INLAY_LIKELY(entry.key == column_key<T>())) return *entry.column;
  return find_column(storage, type_info<T>);
}

/// `column_of<T>(storage).pages`, with one load less. `Peek` is for peek_column.
template <class T, bool Peek = false>
INLAY_INLINE Page** pages_of(const Storage& storage) {
  const ColumnEntry& entry = cache_entry<T>(storage);
  if (INLAY_LIKELY(entry.key == column_key<T>())) return entry.pages;
  return (Peek ? peek_column(storage, type_info<T>) : find_column(storage, type_info<T>)).pages;
}

}  // namespace inlay::detail
