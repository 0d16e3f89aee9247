#pragma once

#include <memory>
#include <vector>

#include "core/changed_slots.hpp"
#include "core/checks.hpp"
#include "core/internal/conversion.hpp"
#include "core/observers.hpp"
#include "core/resources.hpp"
#include "core/value_store.hpp"

namespace inlay::detail {

struct ImageType;

/// Which entities have one type, and where their values are.
///
/// A directory has a Page for each 64 blocks, and a page has a Segment for each block. A segment is
/// *open* while it has storage, even if no value is present. Every open segment is also listed in
/// its Block, so that a destroy finds an entity's components without searching the columns.
///
/// Inline code sees only ColumnHead. The memory of the values is the ValueStore's job. The type's
/// observers, its resource and its snapshot copies are kept here so that one lookup finds them, but
/// their code is in their own files.
struct Column : ColumnHead, ValueStore {
  static constexpr std::size_t unlisted = ~std::size_t{0};

  Column(State& world, const TypeInfo& described);
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column();

  /// Takes the type and the memory of `store`, and leaves it the old memory. Any open segment
  /// already has its storage from `store`.
  void change_layout(ValueStore& store) noexcept;
  void resize_directory(std::size_t page_count);
  /// Frees all storage, without running a destructor.
  void release_memory() noexcept;

  /// Works out `fast_path` and `watched` again, after a change to what they depend on.
  void update_flags() noexcept;
  /// Updates its entry in the world's column cache. The first type to reach an entry keeps it.
  void update_cache() noexcept;

  /// Tells the type's indexes that these slots have changed. Thread-safe.
  void tell_indexes(std::uint32_t block, Word slots) const noexcept {
    for (ChangedSlots* index : indexes) index->add(block, slots);
  }

  [[nodiscard]] Page& page_of_block(std::uint32_t block) const noexcept {
    return *pages[block >> 6];
  }

  [[nodiscard]] void* value_at(std::uint32_t index) const noexcept {
    const Page& page = *pages[page_of(index)];
    return value_in(page.values[segment_of(index)], page.present[segment_of(index)], index & 63);
  }

  [[nodiscard]] std::uint64_t version_of_freed_page(std::uint32_t number) const noexcept {
    return number < freed_page_versions.size() ? freed_page_versions[number] : 0;
  }

  Page& ensure_page(std::uint32_t number);

  // Whole segments

  /// Opens the block's segment if it is closed. An empty one is closed again when deferred frees
  /// are next flushed, so the caller holds a DeferralScope or inserts a value next.
  Page& open_segment(std::uint32_t block) {
    return blocks.contains(block) ? page_of_block(block) : open_new_segment(block);
  }

  /// Allocates what `attach` needs, even if `others` more columns attach to the block first.
  void prepare_to_attach(std::uint32_t block, std::uint32_t others);
  /// Opens a closed segment with these contents.
  void attach(std::uint32_t block, Segment segment) noexcept;
  /// Closes an open segment, and returns its contents for the caller to destroy.
  Segment detach(std::uint32_t block) noexcept;

  // One value's life: build, make_room_for, insert, extract, dispose. The steps that can throw or
  // run the user's code are apart from those that change what the world shows.

  /// Builds the value of an index whose segment is open.
  void* build(std::uint32_t index, const Part& part);
  /// Builds values of a simple type that is no tag, a run of neighbours at a time.
  void build_runs(std::uint32_t block, Word slots, const Part& part) const;
  /// Makes sure that `count` more values can be inserted in an open segment.
  void make_room_for(std::uint32_t block, std::uint32_t count) {
    if (type.indirect) grow_pointer_list(block, count);
  }
  /// Makes a value that has been built present.
  void insert(std::uint32_t index, void* value) noexcept;
  /// The same for values of a simple type, which are built in their slots.
  void insert_simple(std::uint32_t block, Word slots) noexcept {
    Page& page = page_of_block(block);
    page.present[block & 63] |= slots;
    page.versions.dirty[block & 63] = true;
    tell_indexes(block, slots);
  }
  /// Makes a value absent, and returns it for the caller to dispose of under a DeferralScope.
  void* extract(std::uint32_t index) noexcept;

  State& state;
  /// In State::columns.
  std::size_t position = unlisted;
  /// The blocks whose segments are open, and how many.
  BlockSet blocks;
  std::uint32_t open_segments = 0;
  /// Once observers and on_leave have run, removing a value takes no more than clearing its bit.
  bool trivially_removable = false;
  /// What ColumnHead::pages points into.
  std::vector<Page*> directory;
  /// By page, for those that shrink_to_fit has freed: the latest version that the page had.
  std::vector<std::uint64_t> freed_page_versions;

  // Who watches for changes

  /// Tags that an entity loses with this type (see TypeInfo::follows).
  std::vector<Column*> followers;
  Column* followed = nullptr;
  /// What each of its indexes has yet to catch up with.
  std::vector<ChangedSlots*> indexes;
  /// For a follower: a Tracker is using it.
  bool used_by_tracker = false;

  // What other files keep for the type

  ColumnObservers observers;
  ResourceRecord resource_record;
  /// This type in the world's own snapshots.
  ImageType* image_type = nullptr;
  std::unique_ptr<Fingerprints> fingerprints;
  /// Set once the type has been redefined. It converts the values of older snapshots.
  ConverterFactory make_converter = nullptr;

 private:
  Page& open_new_segment(std::uint32_t block);
  void grow_pointer_list(std::uint32_t block, std::uint32_t count);
};

inline Column& column_of(ColumnHead& head) noexcept { return static_cast<Column&>(head); }
inline const Column& column_of(const ColumnHead& head) noexcept {
  return static_cast<const Column&>(head);
}

}  // namespace inlay::detail
