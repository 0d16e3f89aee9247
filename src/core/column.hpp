#pragma once

#include <memory>
#include <mutex>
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

  /// Tells the type's indexes that these slots have changed. Thread-safe in a locked world.
  void tell_indexes(std::uint32_t block, Word slots) const noexcept {
    for (ChangedSlots* index : indexes) index->add_if_wanted(block, slots);
  }

  /// The same for slots that may have gained or lost the type.
  void tell_presence(std::uint32_t block, Word slots) const noexcept {
    tell_indexes(block, slots);
    for (ChangedSlots* index : requiring_indexes) index->add(block, slots);
  }

  /// Whether tell_presence has anyone to tell.
  [[nodiscard]] bool is_indexed() const noexcept {
    return !indexes.empty() || !requiring_indexes.empty();
  }

  /// Says that an index is catching up. Thread-safe.
  void interrupt_writers() noexcept;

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

  /// Whether memcpy can copy the block's open segment as a whole.
  [[nodiscard]] bool is_plain_block(std::uint32_t block) const noexcept {
    return type.bitwise && !has_bit(page_of_block(block).pooled, block);
  }

  Page& ensure_page(std::uint32_t number);
  void free_page(Page& page) const noexcept;

  // Whole segments

  /// The fewest values for which an array is worth its memory.
  [[nodiscard]] std::uint32_t dense_count() const noexcept;
  /// The form for a segment that opens with `count` values, in a block of this kind or of none.
  SegmentForm choose_form(const KindRecord* kind, std::uint32_t count) noexcept;

  /// Opens the block's segment if it is closed, for `count` values that are being added. An empty
  /// one is closed again when deferred frees are next flushed, so the caller holds a DeferralScope
  /// or inserts a value next.
  Page& open_segment(std::uint32_t block, std::uint32_t count = 1) {
    return blocks.contains(block) ? page_of_block(block) : open_added_segment(block, count);
  }

  /// The same, in the form given if the type allows it.
  Page& open_segment(std::uint32_t block, SegmentForm form) {
    return blocks.contains(block) ? page_of_block(block) : open_new_segment(block, form, 1);
  }

  /// Allocates what `attach` needs, even if `others` more columns attach to the block first.
  void prepare_to_attach(std::uint32_t block, std::uint32_t others);
  /// Opens a closed segment with these contents.
  void attach(std::uint32_t block, Segment segment) noexcept;
  /// Closes an open segment, and returns its contents for the caller to destroy.
  Segment detach(std::uint32_t block) noexcept;

  /// Gives an open segment other storage for the same slots, and returns the old.
  void* exchange_storage(std::uint32_t block, void* storage) noexcept;
  /// Lets a pooled segment drop its pointer list, if all its values are in its array.
  void try_to_unpool(std::uint32_t block) noexcept;

  // One value's life: build, make_room_for, insert, extract, dispose. The steps that can throw or
  // run the user's code are apart from those that change what the world shows.

  /// Where the value of an index whose segment is open is to be built.
  INLAY_INLINE Place take_place(std::uint32_t index) {
    Page& page = *pages[page_of(index)];
    void* const storage = page.values[segment_of(index)];
    const Place place =
        is_pooled(storage) ? place_for(page, index) : Place{value_in(storage, 0, slot_of(index))};
    if (poisons) unpoison(place.address, type.size);
    return place;
  }

  INLAY_INLINE Place build(std::uint32_t index, const Part& part) {
    const Place place = take_place(index);
    OnExit undo([&] { free_place(place); });
    if (part.build != nullptr) part.build(place.address, 1, part.source);
    undo.cancel();
    return place;
  }

  /// Builds the values of a plain segment that is no tag's, a run of neighbours at a time.
  void build_runs(std::uint32_t block, Word slots, const Part& part) const;

  /// Makes sure that `count` more values can be inserted in an open segment.
  void make_room_for(std::uint32_t block, std::uint32_t count) {
    if (has_bit(page_of_block(block).pooled, block)) grow_pointer_list(block, count);
  }

  /// Makes a value that has been built present.
  INLAY_INLINE void insert(std::uint32_t index, void* value) noexcept {
    Page& page = *pages[page_of(index)];
    if (has_bit(page.pooled, segment_of(index))) insert_pointer(page, index, value);
    insert_in_array(block_of(index), bit_at(index));
  }

  /// The same for values that were built in the slots of an array.
  INLAY_INLINE void insert_in_array(std::uint32_t block, Word slots) noexcept {
    Page& page = page_of_block(block);
    page.present[block & 63] |= slots;
    page.versions.dirty[block & 63] = true;
    tell_presence(block, slots);
  }

  /// Makes a value absent, and returns it for the caller to dispose of under a DeferralScope.
  Place extract(std::uint32_t index) noexcept;
  /// The part of `extract` that takes a value out of its pointer list, and leaves its bit.
  Place unlist(std::uint32_t index) noexcept;

  State& state;
  /// In State::columns.
  std::size_t position = unlisted;
  /// The blocks whose segments are open.
  BlockSet blocks;
  /// How many segments have ever opened.
  std::uint64_t openings = 0;
  /// Whether the segments held enough values for arrays when they were last surveyed, and how many
  /// more will open before they are again.
  bool is_dense = false;
  std::uint32_t openings_to_survey = 0;
  /// Whether a pooled value has ever gone, and whether the type is known to have been removed from
  /// an entity that lived on.
  bool has_turnover = false;
  bool has_removals = false;
  /// Once observers and on_leave have run, removing a value takes no more than clearing its bit and
  /// freeing its place.
  bool trivially_removable = false;
  /// A destroy must do more for it than clear bits, its marks' among them, and free places.
  bool slows_destroy = false;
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
  /// The same for the indexes of other types that require this one, and do not read its values.
  std::vector<ChangedSlots*> requiring_indexes;
  /// How many loops are writing a block of which the indexes were told beforehand. A lookup must
  /// interrupt those, since it takes the index's note of that block. In a locked world, it does so
  /// by counting itself in `lookups`.
  std::uint32_t open_writes = 0;
  Structure lookups{};
  std::mutex lookups_mutex;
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
  Page& open_added_segment(std::uint32_t block, std::uint32_t count);
  Page& open_new_segment(std::uint32_t block, SegmentForm form, std::uint32_t count);
  void survey() noexcept;
  /// For a value that is being added to a pooled segment. If the segment has filled up and its
  /// values come and go, it gets an array for the new ones, and drops its pointer list when the
  /// last of the old ones has gone.
  Place place_for(Page& page, std::uint32_t index);
  void insert_pointer(Page& page, std::uint32_t index, void* value) noexcept;
  void grow_pointer_list(std::uint32_t block, std::uint32_t count);
};

/// Removes a follower's tag from some slots of a block in one of its pages. Thread-safe.
INLAY_INLINE void remove_marks(Page& page, std::uint32_t block, Word slots) noexcept {
  Word& present = page.present[block & 63];
  const Word before = load_bits(present);
  if ((before & slots) == 0) return;
  // Other threads only clear bits too, so clearing them all needs no exchange.
  (before & ~slots) == 0 ? store_bits(present, 0) : clear_bits(present, slots);
  raise_flag(page.versions.dirty[block & 63]);
}

inline Column& column_of(ColumnHead& head) noexcept { return static_cast<Column&>(head); }
inline const Column& column_of(const ColumnHead& head) noexcept {
  return static_cast<const Column&>(head);
}

}  // namespace inlay::detail
