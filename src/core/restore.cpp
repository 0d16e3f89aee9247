// World::restore: makes a world equal to a snapshot, by copying only the segments that differ.
//
// Finding what differs. Each page of the world has a weak reference to the page image that it last
// equalled, its *base*, which the last snapshot or restore set. A segment must be copied if it was
// written since then, or if the base and the snapshot hold different images for it. Images
// are shared and never change, so comparing their addresses is enough. With no base, because the
// snapshot is of another world or the base has been freed, every segment that either side has is
// copied.
//
// All or nothing. The work has three steps:
//
// 1. `prepare` does everything that can throw. It lists the differences, opens the segments that
//    will be needed, and copies into detached segments the values that cannot be overwritten in
//    place: those that are not simple, and pooled ones that are not in the same slots.
//    Nothing that a user can see has changed yet.
// 2. `commit` cannot fail, and runs none of the user's code. It overwrites the entity records,
//    copies the other values with memcpy, and swaps the detached segments in.
// 3. The destructor destroys the values that were swapped out. That comes last because a value's
//    destructor may call the world, which must be whole by then.

#include <algorithm>
#include <cstring>

#include "core/checks.hpp"
#include "core/internal/snapshot_view.hpp"
#include "core/placement.hpp"
#include "core/replacement.hpp"
#include "core/resources.hpp"
#include "core/versions.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

/// Stands for a block that the snapshot has no image of.
constexpr EntityRecordsImage unused_records{{}, EntityRecordsImage::no_kind};

Word occupied(const PageImage* page) noexcept { return page != nullptr ? page->occupied : 0; }

Word present_in(const PageImage* page, std::uint32_t segment) noexcept {
  return has_bit(occupied(page), segment) ? page->present[segment] : 0;
}

/// The segments in which two images of one page differ.
Word segments_that_differ(const PageImage& left, const PageImage& right) noexcept {
  Word segments = left.occupied ^ right.occupied;
  for (const std::uint32_t segment : SetBits(left.occupied & right.occupied)) {
    const bool same = left.segments[segment] == right.segments[segment] &&
                      left.present[segment] == right.present[segment];
    segments |= Word{!same} << segment;
  }
  return segments;
}

/// One call of restore. Its lists belong to the world, so that a steady rollback allocates nothing.
class Restoration {
 public:
  Restoration(State& state, const WorldImage& image) noexcept
      : state_(state),
        deferral_(state),
        image_(image),
        is_own_(image.store == state.images),
        lists_(*state.restore_lists),
        orphans_(state) {}

  Restoration(const Restoration&) = delete;
  Restoration& operator=(const Restoration&) = delete;

  /// Destroys the copies if there was no commit, and what they replaced if there was.
  ~Restoration() {
    if (committed_) orphans_.dispose();
    for (const DetachedSegment& detached : lists_.segments) {
      if (detached.column != nullptr) detached.column->destroy(detached.segment);
    }
    for (const ResourceChange& change : lists_.resources) {
      if (change.value != nullptr && !change.column->borrows)
        destroy_resource(change.column->type, change.value);
    }
    lists_.image_by_column.clear();
    lists_.kinds.clear();
    lists_.pages.clear();
    lists_.resources.clear();
    lists_.segments.clear();
  }

  void run() {
    const ScopedLock no_changes(state_, Lock::copying);
    // Only this world's own snapshots are compared with the images that its pages refer to.
    std::unique_lock lock(image_.store->mutex, std::defer_lock);
    if (is_own_) lock.lock();
    prepare();
    commit();
  }

 private:
  [[nodiscard]] std::span<PageImage* const> pages_of(const ColumnImage* column) const noexcept {
    if (column == nullptr) return {};
    return std::span(image_.pages).subspan(column->first_page, column->page_count);
  }

  /// Pairs each of the snapshot's columns with the world's, lists what differs, and makes the
  /// copies.
  void prepare() {
    const ColumnImage& entities = image_.columns.front();
    if (entities.page_count != 0)
      state_.grow_to(std::size_t{pages_of(&entities).back()->number} + 1);
    for (const ColumnImage& image : std::span(image_.columns).subspan(1)) {
      Column* column = image.type->column;
      if (!is_own_ || column->image_type != image.type)
        column = &column_for(state_, image.type->type);
      lists_.image_by_column.resize(state_.columns.size());
      lists_.image_by_column[column->position] = &image;
    }
    compare_pages(nullptr, &entities);
    lists_.image_by_column.resize(state_.columns.size());
    for (std::size_t i = 0; i < lists_.image_by_column.size(); ++i) {
      Column& column = *state_.columns[i];
      if (column.type.transient) continue;
      const ColumnImage* const image = lists_.image_by_column[i];
      if (column.open_segments != 0 || !pages_of(image).empty()) compare_pages(&column, image);
      prepare_resource(column, image != nullptr && image->resource != nullptr ? image : nullptr);
    }
    for (PageChange& change : lists_.pages) {
      if (change.column == nullptr) {
        prepare_records(change);
      } else {
        prepare_values(change);
      }
    }
  }

  /// Lists the segments of a column that differ from its image, which is null if the snapshot has
  /// no such values. A null column stands for the entity records.
  void compare_pages(Column* column, const ColumnImage* image) {
    std::span<PageImage* const> pages = pages_of(image);
    for (std::uint32_t number = 0; number < state_.page_count(); ++number) {
      PageImage* target = nullptr;
      if (!pages.empty() && pages.front()->number == number) {
        target = pages.front();
        pages = pages.subspan(1);
      }
      const Word open = column != nullptr ? column->blocks.in_page(number) : all_bits;
      if (open == 0 && target == nullptr) continue;
      const BlockVersions& versions = flushed_versions(column, number);
      // With no base, all that either side has may differ.
      Word segments = occupied(target);
      const PageImage* const base = is_own_ && target != nullptr ? base_of(versions) : nullptr;
      if (base == nullptr) {
        segments |= column != nullptr ? open : changed_since(versions, 0);
      } else {
        const Word changed = changed_since(versions, versions.base_version);
        if (base == target && changed == 0) continue;
        segments = (segments | open) &
                   (changed | (base == target ? 0 : segments_that_differ(*base, *target)));
      }
      lists_.pages.push_back(
          {column, image != nullptr ? image->type : nullptr, target, number, segments});
    }
  }

  /// A page's versions, with its latest writes counted.
  BlockVersions& flushed_versions(Column* column, std::uint32_t number) {
    if (column == nullptr) {
      flush_dirty(state_, state_.entity_versions[number]);
      return state_.entity_versions[number];
    }
    Page& page = column->ensure_page(number);
    flush_dirty(*column, page);
    return page.versions;
  }

  static const EntityRecordsImage& records_in(const PageChange& change,
                                              std::uint32_t segment) noexcept {
    if (!has_bit(occupied(change.image), segment)) return unused_records;
    return *reinterpret_cast<const EntityRecordsImage*>(
        change.type->values(change.image->segments[segment]));
  }

  /// For the entity records: finds the transient values whose entities will go, and the kinds that
  /// are needed.
  void prepare_records(const PageChange& change) {
    for (const std::uint32_t segment : SetBits(change.segments)) {
      const EntityRecordsImage& slots = records_in(change, segment);
      orphans_.find(change.number << 6 | segment, present_in(change.image, segment),
                    slots.generations);
      if (!is_own_ && slots.kind != EntityRecordsImage::no_kind) import_kind(slots.kind);
      prepare_for_block(state_, kind_in(slots), change.number << 6 | segment);
    }
  }

  /// Another world numbers its kinds differently, so this finds ours by the kind's types.
  void import_kind(std::uint32_t id) {
    if (id >= lists_.kinds.size()) lists_.kinds.resize(id + 1);
    if (lists_.kinds[id] != nullptr) return;
    const std::lock_guard lock(image_.store->mutex);
    std::vector<ColumnHead*> columns;
    for (const ImageType* type : image_.store->kinds[id]) {
      columns.push_back(&column_named(state_, type->type));
    }
    lists_.kinds[id] = &kind_of(state_, columns);
  }

  [[nodiscard]] KindRecord* kind_in(const EntityRecordsImage& slots) const noexcept {
    if (slots.kind == EntityRecordsImage::no_kind) return nullptr;
    return is_own_ ? state_.kinds[slots.kind].get() : lists_.kinds[slots.kind];
  }

  /// The form for a segment that has values in the snapshot, by the kind that its block has there.
  SegmentForm form_for(const PageChange& change, std::uint32_t segment) noexcept {
    const ColumnImage& entities = image_.columns.front();
    PageImage* const records =
        *std::ranges::lower_bound(pages_of(&entities), change.number, {}, &PageImage::number);
    const KindRecord* const kind = kind_in(records_in({nullptr, entities.type, records}, segment));
    return change.column->choose_form(kind, count_bits(change.image->present[segment]));
  }

  /// Opens the segments that will be needed. Each that cannot be overwritten in place gets a
  /// DetachedSegment, in the order that `commit` takes them, with no column if it ends up empty.
  void prepare_values(PageChange& change) {
    Column& column = *change.column;
    const Page& page = *column.pages[change.number];
    const Word arrays = column.is_simple() ? page.open & ~page.pooled : 0;
    for (const std::uint32_t segment : SetBits(change.segments & ~arrays)) {
      const std::uint32_t block = change.number << 6 | segment;
      const Word present = present_in(change.image, segment);
      const SegmentForm form = present != 0 ? form_for(change, segment) : SegmentForm::pooled;
      if (!has_bit(page.open, segment)) {
        state_.defer_cleanup(block);
        column.open_segment(block, form);
      }
      if (column.is_simple() &&
          (!has_bit(page.pooled, segment) ||
           (form == SegmentForm::pooled && present == page.present[segment]))) {
        continue;
      }
      change.swapped |= bit_at(segment);
      DetachedSegment& detached = lists_.segments.emplace_back();
      detached.block = block;
      if (present != 0) copy_segment(change, form, detached);
    }
  }

  static void copy_segment(const PageChange& change, SegmentForm form, DetachedSegment& detached) {
    Column& column = *change.column;
    const Word present = change.image->present[detached.block & 63];
    detached.segment.storage = column.new_storage(form, count_bits(present));
    detached.column = &column;
    char* const values = change.type->values(change.image->segments[detached.block & 63]);
    if (column.borrows) {
      void** const pointers = pointers_of(detached.segment.storage);
      for (std::uint32_t i = 0; i < count_bits(present); ++i)
        pointers[i] = values + i * column.type.size;
      detached.segment.present = present;
      return;
    }
    std::size_t count = 0;
    for (const std::uint32_t slot : SetBits(present)) {
      column.append(detached.segment, slot, [&](void* place) {
        copy_value(column.type, place,
                   values + (column.is_simple() ? slot : count) * column.type.size);
        return true;
      });
      ++count;
    }
  }

  /// `image` is null if the snapshot lacks the resource. A bitwise resource that exists is
  /// overwritten in place by `commit`, so that references to it stay good.
  void prepare_resource(Column& column, const ColumnImage* image) {
    if (image == nullptr && column.resource == nullptr) return;
    flush_dirty_resource(column);
    const ResourceRecord& record = column.resource_record;
    if (image != nullptr && is_own_ && base_of(record) == image->resource &&
        record.version == record.base_version && !is_always_copied(column.type)) {
      return;
    }
    ResourceChange& change = lists_.resources.emplace_back(ResourceChange{&column, image, nullptr});
    if (image == nullptr || (column.type.bitwise && column.resource != nullptr)) return;
    if (column.borrows) {
      change.value = image->type->values(image->resource);
      return;
    }
    void* const place = allocate_resource(state_, column.type);
    OnExit undo([&] { free_resource(column.type, place); });
    copy_value(column.type, place, image->type->values(image->resource));
    undo.cancel();
    change.value = place;
  }

  /// Each page that is replaced gets the snapshot's page as its base.
  void commit() noexcept {
    committed_ = true;
    orphans_.extract();
    DetachedSegment* next = lists_.segments.data();
    for (const PageChange& change : lists_.pages) {
      if (change.column == nullptr) {
        commit_records(change);
      } else {
        commit_in_place(change);
        for (std::uint32_t i = count_bits(change.swapped); i > 0; --i) {
          swap_in(*change.column, *next++);
        }
      }
      if (change.column != nullptr && (change.column->watched || change.column->is_indexed())) {
        for (const std::uint32_t segment : SetBits(change.segments)) {
          note_replaced(*change.column, change.number << 6 | segment);
        }
      }
      set_base(flushed_versions(change.column, change.number), is_own_ ? change.image : nullptr);
    }
    for (ResourceChange& change : lists_.resources) commit_resource(change);
    state_.restructure();
    ++state_.resets;
  }

  void commit_records(const PageChange& change) noexcept {
    for (const std::uint32_t segment : SetBits(change.segments)) {
      const EntityRecordsImage& slots = records_in(change, segment);
      overwrite_block(state_, change.number << 6 | segment, kind_in(slots),
                      present_in(change.image, segment), slots.generations);
    }
  }

  void commit_in_place(const PageChange& change) noexcept {
    const Column& column = *change.column;
    Page& page = *column.pages[change.number];
    page.versions.dirty_segments |= change.segments;
    for (const std::uint32_t segment : SetBits(change.segments & ~change.swapped)) {
      const Word present = page.present[segment] = present_in(change.image, segment);
      if (present == 0) state_.defer_cleanup(change.number << 6 | segment);
      if (present == 0 || column.type.tag) continue;
      column.copy_in({page.values[segment], present},
                     change.type->values(change.image->segments[segment]));
    }
  }

  /// Leaves the old segment in `detached`, for the destructor.
  static void swap_in(Column& column, DetachedSegment& detached) noexcept {
    const Segment old = column.detach(detached.block);
    if (detached.column != nullptr) column.attach(detached.block, detached.segment);
    detached = {&column, detached.block, old};
  }

  void commit_resource(ResourceChange& change) noexcept {
    Column& column = *change.column;
    const ColumnImage* const image = change.image;
    if (image != nullptr && change.value == nullptr) {
      std::memcpy(column.resource, image->type->values(image->resource), column.type.size);
    } else {
      std::swap(column.resource, change.value);
    }
    if (image != nullptr) column.resource_record.order = image->resource_order;
    state_.resources_made = std::max(state_.resources_made, column.resource_record.order);
    column.resource_dirty = true;
    flush_dirty_resource(column);
    set_base(column.resource_record, is_own_ && image != nullptr ? image->resource : nullptr);
  }

  State& state_;
  DeferralScope deferral_;
  const WorldImage& image_;
  /// Whether the snapshot was taken of this world.
  bool is_own_;
  RestoreLists& lists_;
  Orphans orphans_;
  bool committed_ = false;
};

}  // namespace

SnapshotView::SnapshotView() : world_({.checks = false}), empty_(World().snapshot()) {
  State& state = state_of(world_);
  state.is_view = true;
  state.restore_lists = std::make_unique<RestoreLists>();
}

// The world must be empty when it ends, or it would destroy values that are not its own.
SnapshotView::~SnapshotView() { exchange(empty_); }

// No hook runs, since a resource's hook may write to it.
void SnapshotView::exchange(Snapshot& snapshot) {
  Restoration(state_of(world_), *Internals::image(snapshot)).run();
  std::swap(shown_, snapshot);
}

}  // namespace detail

void World::restore(const Snapshot& snapshot) {
  using namespace detail;
  State& state = state_of(*storage_);
  require_idle(state, "restore");
  if (!snapshot) fail("restore: the snapshot is empty. Assign it the result of world.snapshot().");
  if (state.checks) check_for_missed_touches(state, "restore");
  if (!state.restore_lists) state.restore_lists = std::make_unique<RestoreLists>();
  // The snapshot may be held by a value that is about to go.
  const Snapshot kept = state.has_redefined ? with_current_layouts(state, snapshot) : snapshot;
  run_hooks(*state.owner, {LifecycleEvent::world_resetting});
  Restoration(state, *kept.image_).run();
  // This only notes the new values. If memory runs out, the next check starts afresh.
  if (state.checks && attempt([&] { check_for_missed_touches(state, "restore"); })) {
    for (const auto& column : state.columns) column->fingerprints.reset();
  }
  announce_reset(state, ResetCause::restore, true);
}

}  // namespace inlay
