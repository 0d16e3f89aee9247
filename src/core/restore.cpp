#include <algorithm>
#include <cstring>

#include "core/checks.hpp"
#include "core/placement.hpp"
#include "core/replacement.hpp"
#include "core/resources.hpp"
#include "core/versions.hpp"
#include "support/attempt.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr SlotsImage unused_slots{{}, SlotsImage::no_kind};

Word occupied(const PageImage* page) noexcept { return page != nullptr ? page->occupied : 0; }

Word present_in(const PageImage* page, std::uint32_t segment) noexcept {
  return has_bit(occupied(page), segment) ? page->present[segment] : 0;
}

Word segments_that_differ(const PageImage& left, const PageImage& right) noexcept {
  Word segments = left.occupied ^ right.occupied;
  for (const std::uint32_t segment : SetBits(left.occupied & right.occupied)) {
    const bool same = left.blocks[segment] == right.blocks[segment] &&
                      left.present[segment] == right.present[segment];
    segments |= Word{!same} << segment;
  }
  return segments;
}

class Restoration {
 public:
  Restoration(State& state, const WorldImage& image) noexcept
      : state_(state),
        deferral_(state),
        image_(image),
        own_(image.store == state.images),
        lists_(*state.restore_lists),
        orphans_(state) {}

  Restoration(const Restoration&) = delete;
  Restoration& operator=(const Restoration&) = delete;

  /// Destroys the copies if there was no commit, and what they replaced if there was.
  ~Restoration() {
    if (committed_) orphans_.dispose();
    for (const DetachedSegment& unlinked : lists_.segments) {
      if (unlinked.column != nullptr) unlinked.column->destroy(unlinked.segment);
    }
    for (const ResourceChange& change : lists_.resources) {
      if (change.value != nullptr) destroy_resource(*change.column, change.value);
    }
    lists_.image_by_column.clear();
    lists_.kinds.clear();
    lists_.pages.clear();
    lists_.resources.clear();
    lists_.segments.clear();
  }

  void run() {
    const ScopedLock no_changes(state_, Lock::copying);
    // Only this world's own snapshots are compared with the images that its ledgers point at.
    std::unique_lock lock(image_.store->mutex, std::defer_lock);
    if (own_) lock.lock();
    prepare();
    commit();
  }

 private:
  [[nodiscard]] std::span<PageImage* const> pages_of(const ColumnImage* column) const noexcept {
    if (column == nullptr) return {};
    return std::span(image_.pages).subspan(column->first_page, column->page_count);
  }

  void prepare() {
    const ColumnImage& table = image_.columns.front();
    if (table.page_count != 0) state_.grow_to(std::size_t{pages_of(&table).back()->number} + 1);
    for (const ColumnImage& image : std::span(image_.columns).subspan(1)) {
      Column* column = image.type->column;
      if (!own_ || column->image_type != image.type) column = &column_for(state_, image.type->type);
      lists_.image_by_column.resize(state_.columns.size());
      lists_.image_by_column[column->position] = &image;
    }
    compare_pages(nullptr, &table);
    lists_.image_by_column.resize(state_.columns.size());
    for (std::size_t i = 0; i < lists_.image_by_column.size(); ++i) {
      Column& column = *state_.columns[i];
      if (column.type.transient) continue;
      const ColumnImage* const image = lists_.image_by_column[i];
      if (column.open_segments != 0 || !pages_of(image).empty()) compare_pages(&column, image);
      prepare_resource(column, image != nullptr && image->resource != nullptr ? image : nullptr);
    }
    for (const PageChange& change : lists_.pages) {
      if (change.column == nullptr) {
        prepare_slots(change);
      } else {
        prepare_values(change);
      }
    }
  }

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
      Word segments = occupied(target);
      const PageImage* const base = own_ && target != nullptr ? base_of(versions) : nullptr;
      if (base == nullptr) {
        segments |= column != nullptr ? open : changed_since(versions, 0);
      } else {
        const Word changed = changed_since(versions, versions.image_version);
        if (base == target && changed == 0) continue;
        segments = (segments | open) &
                   (changed | (base == target ? 0 : segments_that_differ(*base, *target)));
      }
      lists_.pages.push_back(
          {column, image != nullptr ? image->type : nullptr, target, number, segments});
    }
  }

  BlockVersions& flushed_versions(Column* column, std::uint32_t number) {
    if (column == nullptr) {
      flush_dirty(state_, state_.entity_versions[number]);
      return state_.entity_versions[number];
    }
    Page& page = column->ensure_page(number);
    flush_dirty(*column, page);
    return page.versions;
  }

  static const SlotsImage& slots_in(const PageChange& change, std::uint32_t segment) noexcept {
    if (!has_bit(occupied(change.image), segment)) return unused_slots;
    return *reinterpret_cast<const SlotsImage*>(change.type->values(change.image->blocks[segment]));
  }

  void prepare_slots(const PageChange& change) {
    for (const std::uint32_t segment : SetBits(change.segments)) {
      const SlotsImage& slots = slots_in(change, segment);
      orphans_.find(change.number << 6 | segment, present_in(change.image, segment),
                    slots.generations);
      if (!own_ && slots.kind != SlotsImage::no_kind) import_kind(slots.kind);
    }
  }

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

  void prepare_values(const PageChange& change) {
    Column& column = *change.column;
    const Word closed = occupied(change.image) & ~column.blocks.in_page(change.number);
    for (const std::uint32_t segment : SetBits(change.segments & closed)) {
      state_.defer_cleanup(change.number << 6 | segment);
      column.open_segment(change.number << 6 | segment);
    }
    if (column.is_simple()) return;
    for (const std::uint32_t segment : SetBits(change.segments)) {
      DetachedSegment& unlinked = lists_.segments.emplace_back();
      unlinked.block = change.number << 6 | segment;
      if (present_in(change.image, segment) != 0) copy_segment(change, segment, unlinked);
    }
  }

  static void copy_segment(const PageChange& change, std::uint32_t segment,
                           DetachedSegment& unlinked) {
    Column& column = *change.column;
    const Word present = change.image->present[segment];
    unlinked.segment.storage = column.new_storage(count_bits(present));
    unlinked.column = &column;
    const char* from = change.type->values(change.image->blocks[segment]);
    for (const std::uint32_t slot : SetBits(present)) {
      column.append_copy(unlinked.segment, slot, from);
      from += column.type.size;
    }
  }

  void prepare_resource(Column& column, const ColumnImage* image) {
    if (image == nullptr && column.resource == nullptr) return;
    flush_dirty_resource(column);
    const ResourceVersions& versions = column.resource_versions;
    if (image != nullptr && own_ && base_of(versions) == image->resource &&
        versions.version == versions.image_version && !is_always_copied(column.type)) {
      return;
    }
    ResourceChange& change = lists_.resources.emplace_back(ResourceChange{&column, image, nullptr});
    if (image == nullptr || (column.type.bitwise && column.resource != nullptr)) return;
    void* const place = allocate_resource(column);
    OnExit undo([&] { free_resource(column, place); });
    copy_value(column.type, place, image->type->values(image->resource));
    undo.cancel();
    change.value = place;
  }

  void commit() noexcept {
    committed_ = true;
    orphans_.unlink();
    DetachedSegment* next = lists_.segments.data();
    for (const PageChange& change : lists_.pages) {
      if (change.column == nullptr) {
        commit_slots(change);
      } else if (change.column->is_simple()) {
        commit_arrays(change);
      } else {
        for (std::uint32_t i = count_bits(change.segments); i > 0; --i) {
          swap_in(*change.column, *next++);
        }
      }
      if (change.column != nullptr && change.column->watched) {
        for (const std::uint32_t segment : SetBits(change.segments)) {
          note_replaced(*change.column, change.number << 6 | segment);
        }
      }
      set_base(flushed_versions(change.column, change.number), own_ ? change.image : nullptr);
    }
    for (ResourceChange& change : lists_.resources) commit_resource(change);
    state_.restructure();
    ++state_.resets;
  }

  void commit_slots(const PageChange& change) noexcept {
    for (const std::uint32_t segment : SetBits(change.segments)) {
      const SlotsImage& slots = slots_in(change, segment);
      KindRecord* kind = nullptr;
      if (slots.kind != SlotsImage::no_kind) {
        kind = own_ ? state_.kinds[slots.kind].get() : lists_.kinds[slots.kind];
      }
      overwrite_block(state_, change.number << 6 | segment, kind, present_in(change.image, segment),
                      slots.generations);
    }
  }

  void commit_arrays(const PageChange& change) noexcept {
    const Column& column = *change.column;
    const std::size_t size = column.type.size;
    Page& page = *column.pages[change.number];
    for (const std::uint32_t segment : SetBits(change.segments)) {
      const Word present = page.present[segment] = present_in(change.image, segment);
      page.versions.dirty[segment] = true;
      if (present == 0) state_.defer_cleanup(change.number << 6 | segment);
      if (present == 0 || column.type.tag) continue;
      char* const to = static_cast<char*>(page.values[segment]);
      if (column.poisons) unpoison(to, 64 * size);
      std::memcpy(to, change.type->values(change.image->blocks[segment]), 64 * size);
      for (const std::uint32_t slot : SetBits(column.poisons ? ~present : 0)) {
        poison(to + slot * size, size);
      }
    }
  }

  static void swap_in(Column& column, DetachedSegment& unlinked) noexcept {
    const Segment old = column.detach(unlinked.block);
    if (unlinked.column != nullptr) column.attach(unlinked.block, unlinked.segment);
    unlinked = {&column, unlinked.block, old};
  }

  void commit_resource(ResourceChange& change) noexcept {
    Column& column = *change.column;
    const ColumnImage* const image = change.image;
    if (image != nullptr && change.value == nullptr) {
      std::memcpy(column.resource, image->type->values(image->resource), column.type.size);
    } else {
      std::swap(column.resource, change.value);
    }
    if (image != nullptr) column.resource_order = image->resource_order;
    state_.resources_made = std::max(state_.resources_made, column.resource_order);
    column.resource_dirty = true;
    flush_dirty_resource(column);
    set_base(column.resource_versions, own_ && image != nullptr ? image->resource : nullptr);
  }

  State& state_;
  DeferralScope deferral_;
  const WorldImage& image_;
  bool own_;
  RestoreLists& lists_;
  Orphans orphans_;
  bool committed_ = false;
};

}  // namespace
}  // namespace detail

void World::restore(const Snapshot& snapshot) {
  using namespace detail;
  State& state = state_of(*storage_);
  require_idle(state, "restore");
  if (!snapshot) fail("restore: the snapshot is empty. Assign it the result of world.snapshot().");
  if (state.checks) check_for_missed_touches(state, "restore");
  if (!state.restore_lists) state.restore_lists = std::make_unique<RestoreLists>();
  // The snapshot may be held by a value that is about to go.
  const Snapshot kept = snapshot;  // NOLINT(performance-unnecessary-copy-initialization)
  run_hooks(*state.owner, {LifecycleEvent::world_resetting});
  Restoration(state, *kept.image_).run();
  // This only notes the new values. If memory runs out, the next check starts afresh.
  if (state.checks && attempt([&] { check_for_missed_touches(state, "restore"); })) {
    for (const auto& column : state.columns) column->fingerprints.reset();
  }
  announce_reset(state, true);
}

}  // namespace inlay
