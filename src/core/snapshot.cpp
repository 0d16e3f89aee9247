// World::snapshot: builds a WorldImage, sharing all that it can with the last one.
//
// For each page, the base (see restore.cpp) and the block versions say which segments were written
// since the page last equalled an image. If none was, the new snapshot shares that whole page
// image. Otherwise it gets a new one, which shares the images of the unwritten segments and has
// copies of the rest.

#include <algorithm>

#include "core/checks.hpp"
#include "core/image.hpp"
#include "core/versions.hpp"

namespace inlay {
namespace detail {
namespace {

[[noreturn]] void fail_uncopyable(const Column& column, const std::string& owner) {
  const std::string name(column.type.name);
  fail("snapshot: " + owner + " has a " + name + ", which cannot be copied. Make it copyable, or " +
       "set Traits<" + name + ">::transient to leave it out.");
}

void require_copyable(const State& state, const Column& column) {
  if (column.type.copyable || column.type.transient) return;
  if (column.resource != nullptr) fail_uncopyable(column, "the world, as a resource,");
  const std::uint32_t block = column.blocks.lowest();
  if (block == no_block) return;
  const Entity entity = state.entity_at(block << 6 | lowest_bit(presence(column, block)));
  fail_uncopyable(column, describe_entity(state, entity));
}

/// Fills a WorldImage. If a copy throws, the image is complete enough to be released.
class Capture {
 public:
  Capture(State& state, WorldImage& image) noexcept
      : state_(state), store_(*image.store), image_(image) {}

  /// Kinds are only ever added, so the store keeps one list of them for all its snapshots.
  void add_kinds() {
    while (store_.kinds.size() < state_.kinds.size()) {
      std::vector<const ImageType*> types;
      for (Column* column : state_.kinds[store_.kinds.size()]->columns) {
        types.push_back(&store_.type_for(*column));
      }
      store_.kinds.push_back(std::move(types));
    }
  }

  void add_entities() {
    begin_column(store_.entity_type);
    for (std::uint32_t number = 0; number < state_.page_count(); ++number) {
      BlockVersions& versions = state_.entity_versions[number];
      flush_dirty(state_, versions);
      if (versions.version == 0) continue;
      add_page(versions, number, [&](PageImage& page, Word segments) {
        for (const std::uint32_t segment : SetBits(segments)) {
          if (versions.by_block[segment] != 0) copy_records(page, segment);
        }
      });
    }
  }

  void add(Column& column) {
    if (column.type.transient || (column.open_segments == 0 && column.resource == nullptr)) return;
    ImageType& type = store_.type_for(column);
    begin_column(type);
    for (std::uint32_t number = 0; column.open_segments != 0 && number < state_.page_count();
         ++number) {
      const Word open = column.blocks.in_page(number);
      if (open == 0) continue;
      Page& live = *column.pages[number];
      flush_dirty(column, live);
      add_page(live.versions, number, [&](PageImage& page, Word segments) {
        copy_segments(type, live, page, segments & open);
      });
    }
    if (column.resource != nullptr) add_resource(column, type);
  }

 private:
  void begin_column(ImageType& type) {
    image_.columns.push_back({.type = &type, .first_page = image_.pages.size()});
    make_room(image_.pages, state_.page_count());
  }

  /// Shares what has not changed since the page's base, and has `copy(page, segments)` do the rest.
  template <class Copy>
  void add_page(BlockVersions& versions, std::uint32_t number, Copy copy) {
    PageImage* const base = base_of(versions);
    const Word changed =
        base != nullptr ? changed_since(versions, versions.base_version) : all_bits;
    PageImage* const page = changed == 0 ? base : store_.new_page(number);
    image_.pages.push_back(page);
    ++image_.columns.back().page_count;
    if (changed == 0) {
      ++page->references;
      return;
    }
    if (const Word kept = base != nullptr ? base->occupied & ~changed : 0; kept != 0) {
      page->occupied = kept;
      for (const std::uint32_t segment : SetBits(kept)) prefetch(base->segments[segment]);
      for (const std::uint32_t segment : SetBits(kept)) {
        page->present[segment] = base->present[segment];
        page->segments[segment] = base->segments[segment];
        if (page->segments[segment] != nullptr) ++page->segments[segment]->references;
      }
    }
    copy(*page, changed);
    set_base(versions, page);
  }

  static void put(PageImage& page, std::uint32_t segment, Word present,
                  ValuesImage* block) noexcept {
    page.present[segment] = present;
    page.segments[segment] = block;
    page.occupied |= bit_at(segment);
  }

  void copy_records(PageImage& page, std::uint32_t segment) {
    const std::uint32_t block = page.number << 6 | segment;
    ValuesImage* const copy = store_.entity_type.take(0);
    auto* const slots = ::new (store_.entity_type.values(copy)) EntityRecordsImage;
    std::copy_n(state_.generations + (block << 6), 64, slots->generations);
    const KindRecord* const kind = state_.blocks[block].kind;
    slots->kind = kind != nullptr ? kind->id : EntityRecordsImage::no_kind;
    put(page, segment, state_.alive[block], copy);
  }

  static void copy_segments(ImageType& type, const Page& live, PageImage& page, Word segments) {
    const Column& column = *live.column;
    for (const std::uint32_t segment : SetBits(segments)) {
      const Word present = live.present[segment];
      if (present == 0) continue;
      ValuesImage* copy = nullptr;
      if (column.type.tag) {
        // The presence word is all there is.
      } else if (column.is_simple()) {
        copy = type.take(6);
        column.copy_out(type.values(copy), {live.values[segment], present});
      } else {
        copy = copy_each(type, column, {live.values[segment], present});
      }
      put(page, segment, present, copy);
    }
  }

  static ValuesImage* copy_each(ImageType& type, const Column& column, Segment segment) {
    const std::size_t power = type.power_for(segment.present);
    ValuesImage* const copy = type.take(power);
    std::uint32_t count = 0;
    OnExit undo([&] { type.free(copy, power, count); });
    for (const std::uint32_t slot : SetBits(segment.present)) {
      char* const to = type.values(copy) + count * column.type.size;
      copy_value(column.type, to, column.value_in(segment.storage, segment.present, slot));
      ++count;
    }
    undo.cancel();
    return copy;
  }

  void add_resource(Column& column, ImageType& type) {
    ResourceRecord& record = column.resource_record;
    flush_dirty_resource(column);
    ValuesImage* copy = base_of(record);
    if (copy != nullptr && record.version == record.base_version &&
        !is_always_copied(column.type)) {
      ++copy->references;
    } else {
      copy = type.take(0);
      OnExit undo([&] { type.free(copy, 0, 0); });
      copy_value(column.type, type.values(copy), column.resource);
      undo.cancel();
      copy->serial = ++store_.serial;
      set_base(record, copy);
    }
    image_.columns.back().resource = copy;
    image_.columns.back().resource_order = column.resource_record.order;
  }

  State& state_;
  ImageStore& store_;
  WorldImage& image_;
};

}  // namespace
}  // namespace detail

Snapshot World::snapshot() {
  using namespace detail;
  State& state = state_of(*storage_);
  require_idle(state, "snapshot");
  for (const auto& column : state.columns) require_copyable(state, *column);
  if (state.checks) check_for_missed_touches(state, "snapshot");
  if (state.images == nullptr) state.images = new ImageStore(state.memory);

  Snapshot snapshot;
  const ScopedLock no_changes(state, Lock::copying);
  const std::lock_guard lock(state.images->mutex);
  snapshot.image_ = state.images->new_world();
  Capture capture(state, *snapshot.image_);
  capture.add_kinds();
  capture.add_entities();
  for (const auto& column : state.columns) capture.add(*column);
  return snapshot;
}

}  // namespace inlay
