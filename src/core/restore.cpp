#include <algorithm>
#include <cstring>

#include "core/attempt.hpp"
#include "core/checks.hpp"
#include "core/placement.hpp"
#include "core/replacement.hpp"
#include "core/resources.hpp"
#include "core/versions.hpp"

namespace inlay {
namespace detail {
namespace {

constexpr SlotsImage unused_slots{{}, SlotsImage::no_kind};

Word occupied(const PageImage* page) noexcept { return page != nullptr ? page->occupied : 0; }

Word present_in(const PageImage* page, std::uint32_t cell) noexcept {
  return has_bit(occupied(page), cell) ? page->present[cell] : 0;
}

Word cells_that_differ(const PageImage& left, const PageImage& right) noexcept {
  Word cells = left.occupied ^ right.occupied;
  for (const std::uint32_t cell : SetBits(left.occupied & right.occupied)) {
    const bool same =
        left.blocks[cell] == right.blocks[cell] && left.present[cell] == right.present[cell];
    cells |= Word{!same} << cell;
  }
  return cells;
}

class Restoration {
 public:
  Restoration(State& state, const WorldImage& image) noexcept
      : state_(state),
        pin_(state),
        image_(image),
        own_(image.store == state.images),
        lists_(*state.restore_lists),
        orphans_(state) {}

  Restoration(const Restoration&) = delete;
  Restoration& operator=(const Restoration&) = delete;

  /// Destroys the copies if there was no commit, and what they replaced if there was.
  ~Restoration() {
    if (committed_) orphans_.dispose();
    for (const LooseCell& loose : lists_.cells) {
      if (loose.column != nullptr) loose.column->destroy(loose.cell);
    }
    for (const ResourceChange& change : lists_.resources) {
      if (change.value != nullptr) destroy_resource(*change.column, change.value);
    }
    lists_.image_by_column.clear();
    lists_.kinds.clear();
    lists_.pages.clear();
    lists_.resources.clear();
    lists_.cells.clear();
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
      if (column.open_cells != 0 || !pages_of(image).empty()) compare_pages(&column, image);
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
      const Ledger& ledger = sealed_ledger(column, number);
      Word cells = occupied(target);
      const PageImage* const base = own_ && target != nullptr ? base_of(ledger) : nullptr;
      if (base == nullptr) {
        cells |= column != nullptr ? open : changed_since(ledger, 0);
      } else {
        const Word changed = changed_since(ledger, ledger.image_version);
        if (base == target && changed == 0) continue;
        cells =
            (cells | open) & (changed | (base == target ? 0 : cells_that_differ(*base, *target)));
      }
      lists_.pages.push_back(
          {column, image != nullptr ? image->type : nullptr, target, number, cells});
    }
  }

  Ledger& sealed_ledger(Column* column, std::uint32_t number) {
    if (column == nullptr) {
      seal(state_, state_.ledgers[number]);
      return state_.ledgers[number];
    }
    Page& page = column->ensure_page(number);
    seal(*column, page);
    return page.ledger;
  }

  static const SlotsImage& slots_in(const PageChange& change, std::uint32_t cell) noexcept {
    if (!has_bit(occupied(change.image), cell)) return unused_slots;
    return *reinterpret_cast<const SlotsImage*>(change.type->values(change.image->blocks[cell]));
  }

  void prepare_slots(const PageChange& change) {
    for (const std::uint32_t cell : SetBits(change.cells)) {
      const SlotsImage& slots = slots_in(change, cell);
      orphans_.find(change.number << 6 | cell, present_in(change.image, cell), slots.generations);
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
    for (const std::uint32_t cell : SetBits(change.cells & closed)) {
      state_.tidy_later(change.number << 6 | cell);
      column.open_cell(change.number << 6 | cell);
    }
    if (column.is_simple()) return;
    for (const std::uint32_t cell : SetBits(change.cells)) {
      LooseCell& loose = lists_.cells.emplace_back();
      loose.block = change.number << 6 | cell;
      if (present_in(change.image, cell) != 0) copy_cell(change, cell, loose);
    }
  }

  static void copy_cell(const PageChange& change, std::uint32_t cell, LooseCell& loose) {
    Column& column = *change.column;
    const Word present = change.image->present[cell];
    loose.cell.storage = column.new_storage(count_bits(present));
    loose.column = &column;
    const char* from = change.type->values(change.image->blocks[cell]);
    for (const std::uint32_t slot : SetBits(present)) {
      column.append_copy(loose.cell, slot, from);
      from += column.type.size;
    }
  }

  void prepare_resource(Column& column, const ColumnImage* image) {
    if (image == nullptr && column.resource == nullptr) return;
    seal_resource(column);
    const ResourceLedger& ledger = column.resource_ledger;
    if (image != nullptr && own_ && base_of(ledger) == image->resource &&
        ledger.version == ledger.image_version && !is_always_copied(column.type)) {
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
    LooseCell* next = lists_.cells.data();
    for (const PageChange& change : lists_.pages) {
      if (change.column == nullptr) {
        commit_slots(change);
      } else if (change.column->is_simple()) {
        commit_arrays(change);
      } else {
        for (std::uint32_t i = count_bits(change.cells); i > 0; --i) {
          swap_in(*change.column, *next++);
        }
      }
      if (change.column != nullptr && change.column->watched) {
        for (const std::uint32_t cell : SetBits(change.cells)) {
          note_replaced(*change.column, change.number << 6 | cell);
        }
      }
      set_base(sealed_ledger(change.column, change.number), own_ ? change.image : nullptr);
    }
    for (ResourceChange& change : lists_.resources) commit_resource(change);
    state_.restructure();
    ++state_.resets;
    ++state_.edits;
  }

  void commit_slots(const PageChange& change) noexcept {
    for (const std::uint32_t cell : SetBits(change.cells)) {
      const SlotsImage& slots = slots_in(change, cell);
      KindRecord* kind = nullptr;
      if (slots.kind != SlotsImage::no_kind) {
        kind = own_ ? state_.kinds[slots.kind].get() : lists_.kinds[slots.kind];
      }
      overwrite_block(state_, change.number << 6 | cell, kind, present_in(change.image, cell),
                      slots.generations);
    }
  }

  void commit_arrays(const PageChange& change) noexcept {
    const Column& column = *change.column;
    const std::size_t size = column.type.size;
    Page& page = *column.pages[change.number];
    for (const std::uint32_t cell : SetBits(change.cells)) {
      const Word present = page.present[cell] = present_in(change.image, cell);
      page.ledger.written[cell] = true;
      if (present == 0) state_.tidy_later(change.number << 6 | cell);
      if (present == 0 || column.type.tag) continue;
      char* const to = static_cast<char*>(page.values[cell]);
      if (column.poisons) unpoison(to, 64 * size);
      std::memcpy(to, change.type->values(change.image->blocks[cell]), 64 * size);
      for (const std::uint32_t slot : SetBits(column.poisons ? ~present : 0)) {
        poison(to + slot * size, size);
      }
    }
  }

  static void swap_in(Column& column, LooseCell& loose) noexcept {
    const Cell old = column.detach(loose.block);
    if (loose.column != nullptr) column.attach(loose.block, loose.cell);
    loose = {&column, loose.block, old};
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
    column.resource_written = true;
    seal_resource(column);
    set_base(column.resource_ledger, own_ && image != nullptr ? image->resource : nullptr);
  }

  State& state_;
  Pin pin_;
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
  tend_resources(state, {.what = Occurrence::world_resetting, .prefix = {}});
  Restoration(state, *kept.image_).run();
  // This only notes the new values. If memory runs out, the next check starts afresh.
  if (state.checks && attempt([&] { check_for_missed_touches(state, "restore"); })) {
    for (const auto& column : state.columns) column->fingerprints.reset();
  }
  announce_reset(state);
}

}  // namespace inlay
