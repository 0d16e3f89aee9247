#pragma once

#include <inlay/core/detail/values.hpp>

#include <array>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "core/changed_slots.hpp"
#include "core/pointer_lists.hpp"
#include "core/pool.hpp"
#include "core/types.hpp"

namespace inlay::detail {

struct BlockImage;
struct ImageType;
struct Listener;

/// In the order registered.
using Listeners = std::vector<Listener*>;

/// When a column's resource last changed, and a weak reference to a snapshot's copy of it.
struct ResourceVersions {
  std::uint64_t version = 0;
  BlockImage* image = nullptr;
  std::uint64_t image_serial = 0;
  std::uint64_t image_version = 0;
};

/// Hashes of a column's values as they were at `version`, kept only with checks on.
struct Fingerprints {
  std::uint64_t version = 0;
  std::uint32_t resource = 0;
  std::unordered_map<std::uint32_t, std::array<std::uint32_t, 64>> blocks;
};

/// The values of one block: an array of 64, a table of pointers, or null for a tag.
struct Segment {
  void* storage = nullptr;
  Word present = 0;
};

/// All that a world holds of one type: its components, its resource and its observers.
struct Column : ColumnHead {
  static constexpr std::size_t unlisted = ~std::size_t{0};

  Column(State& world, const TypeInfo& described);
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column();

  /// Only while it holds nothing.
  void change_layout(const TypeInfo& described);
  void resize_directory(std::size_t page_count);
  /// Frees all storage, without running a destructor.
  void release_memory() noexcept;
  /// Works out `fast_path` and `watched` again, after a change to what they depend on.
  void review() noexcept;

  /// Brings its cache entry up to date. The first type to reach a place in the cache keeps it.
  void publish() noexcept;

  /// Thread-safe.
  void tell_indexes(std::uint32_t block, Word slots) const noexcept {
    for (ChangedSlots* index : indexes) index->add(block, slots);
  }

  [[nodiscard]] bool is_observed() const noexcept {
    return !on_add.empty() || !on_remove.empty() || !on_change.empty();
  }

  /// Whether the values are in arrays of 64 that memcpy can copy.
  [[nodiscard]] bool is_simple() const noexcept { return type.bitwise && !type.indirect; }

  [[nodiscard]] Page& page_of_block(std::uint32_t block) const noexcept {
    return *pages[block >> 6];
  }

  [[nodiscard]] std::uint64_t version_of_freed_page(std::uint32_t number) const noexcept {
    return number < freed_page_versions.size() ? freed_page_versions[number] : 0;
  }

  Page& ensure_page(std::uint32_t number);

  /// Gives the block's segment storage if it has none. The caller holds a DeferralScope or sets a
  /// bit next.
  Page& open_segment(std::uint32_t block) {
    return blocks.contains(block) ? page_of_block(block) : open_new_segment(block);
  }

  // Whole segments

  /// Storage that has room for `count` values.
  void* new_storage(std::uint32_t count);
  /// Makes sure that attach has what it needs, even if `others` more columns attach there first.
  void prepare_to_attach(std::uint32_t block, std::uint32_t others);
  /// Opens a closed segment with these contents.
  void attach(std::uint32_t block, Segment segment) noexcept;
  /// Closes an open segment, and leaves its contents to be destroyed.
  Segment detach(std::uint32_t block) noexcept;
  /// Gives a segment that is not attached a copy of `value`, in a slot above those that it has.
  void append_copy(Segment& segment, std::uint32_t slot, const void* value);
  /// Destroys the values of a segment that is not attached, and frees its storage.
  void destroy(Segment segment) noexcept;

  // One value's life: build, make_room_for, link, unlink, dispose.

  /// Builds the value of an index whose segment is open.
  void* build(std::uint32_t index, const Part& part);
  /// Builds values of a simple type that is no tag, a run of neighbours at a time.
  void build_runs(std::uint32_t block, Word slots, const Part& part) const;
  /// Makes sure that `count` more values can be linked in an open segment.
  void make_room_for(std::uint32_t block, std::uint32_t count) {
    if (type.indirect) grow_table(block, count);
  }
  void link(std::uint32_t index, void* value) noexcept;
  /// The same for values of a simple type, which are built in their slots.
  void link_simple(std::uint32_t block, Word slots) noexcept {
    Page& page = page_of_block(block);
    page.present[block & 63] |= slots;
    page.versions.dirty[block & 63] = true;
    tell_indexes(block, slots);
  }
  /// Takes the value out of the world, and leaves it to be disposed of under a DeferralScope.
  void* unlink(std::uint32_t index) noexcept;
  void dispose(void* value) noexcept;
  /// Takes back a place in which nothing is built.
  void free_place(void* value) noexcept;

  [[nodiscard]] void* value_in(void* storage, Word present, std::uint32_t slot) const noexcept {
    if (type.tag) return tag_place;
    if (type.indirect) return indirect_value(storage, present, slot);
    return static_cast<char*>(storage) + slot * type.size;
  }

  [[nodiscard]] void* value_at(std::uint32_t index) const noexcept {
    const Page& page = *pages[page_of(index)];
    return value_in(page.values[segment_of(index)], page.present[segment_of(index)], index & 63);
  }

  State& state;
  OwnedType type;
  /// In State::columns.
  std::size_t position = unlisted;
  /// The blocks whose segments are open.
  BlockSet blocks;
  std::uint32_t open_segments = 0;
  /// Once observers and on_leave have run, a value goes with no more than its bit.
  bool goes_quietly = false;
  /// Absent slots are poisoned.
  bool poisons = false;
  /// Arrays of 64 values or, for an indirect type or a tag, single values.
  Pool pool;
  PointerLists pointer_lists;
  void* tag_place = nullptr;
  std::vector<Page*> directory;
  /// By page, for those that shrink_to_fit has freed: the latest version that the page had.
  std::vector<std::uint64_t> freed_page_versions;

  Listeners on_add;
  Listeners on_remove;
  Listeners on_change;
  /// How many bulk spawns have yet to run on_add, and the entities that lost the type meanwhile.
  std::uint32_t bulk_spawns = 0;
  std::unordered_set<Entity> lost_in_bulk;
  /// Tags that an entity loses with this type (see TypeInfo::follows).
  std::vector<Column*> followers;
  Column* followed = nullptr;
  /// What each of its indexes has yet to catch up with.
  std::vector<ChangedSlots*> indexes;
  /// A tracker is using this tag.
  bool claimed = false;

  /// Later resources have higher numbers.
  std::uint64_t resource_order = 0;
  ResourceVersions resource_versions;
  /// This type in the world's own snapshots.
  ImageType* image_type = nullptr;
  std::unique_ptr<Fingerprints> fingerprints;

 private:
  void make_pool();
  void free_storage(void* storage) noexcept;
  Page& open_new_segment(std::uint32_t block);
  void grow_table(std::uint32_t block, std::uint32_t count);
};

inline Column& column_of(ColumnHead& head) noexcept { return static_cast<Column&>(head); }
inline const Column& column_of(const ColumnHead& head) noexcept {
  return static_cast<const Column&>(head);
}

}  // namespace inlay::detail
