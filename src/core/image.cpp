#include "core/image.hpp"

#include <algorithm>
#include <bit>

#include "core/internal/types.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {

ImageType::ImageType(MemoryResource& memory, const TypeInfo& described, Column* source)
    : type(described),
      column(source),
      offset(std::max(
          described.bitwise ? sizeof(ValuesImage) : std::bit_ceil(sizeof(OwningValuesImage)),
          described.align)) {
  for (std::size_t power = 0; power < pools.size(); ++power) {
    pools[power] = Pool(memory, offset + (type.size << power), offset);
  }
}

std::size_t ImageType::power_for(Word present) const noexcept {
  if (column == nullptr) return 0;
  if (type.bitwise && !type.indirect) return 6;
  return static_cast<std::size_t>(std::bit_width(count_bits(present) - 1));
}

std::size_t ImageType::memory_of(ValuesImage* image, std::size_t power,
                                 std::uint32_t count) const noexcept {
  const std::size_t own = offset + (type.size << power);
  if (type.heap_bytes == nullptr) return own;
  std::size_t& heap = static_cast<OwningValuesImage*>(image)->heap_bytes;
  if (heap == OwningValuesImage::unmeasured) {
    heap = 0;
    for (std::uint32_t i = 0; i < count; ++i)
      heap += type.heap_bytes(type, values(image) + i * type.size);
  }
  return own + heap;
}

void ImageType::free(ValuesImage* image, std::size_t power, std::uint32_t count) noexcept {
  image->serial = 0;
  if (type.destroy != nullptr) {
    for (std::uint32_t i = 0; i < count; ++i) type.destroy(type, values(image) + i * type.size);
  }
  pools[power].give(image);
}

ImageStore::ImageStore(MemoryResource& memory)
    : pages(memory, sizeof(PageImage), 64),
      entity_type(memory, type_info<EntityRecordsImage>, nullptr) {}

ImageStore::~ImageStore() {
  while (spare != nullptr) delete std::exchange(spare, spare->next_spare);
}

ImageType& ImageStore::type_for(Column& column) {
  if (column.image_type == nullptr) {
    // A snapshot may outlive its world, and so the column's own copy of the followed type.
    const TypeInfo* const follows =
        column.followed != nullptr ? &type_for(*column.followed).type : nullptr;
    column.image_type =
        types.emplace_back(std::make_unique<ImageType>(column.state.memory, column.type, &column))
            .get();
    column.image_type->type.follows = follows;
  } else if (!column.image_type->type.has_code_of(column.type)) {
    column.image_type->type.use_code_of(column.type);
  }
  return *column.image_type;
}

WorldImage* ImageStore::new_world() {
  WorldImage* const image =
      spare != nullptr ? std::exchange(spare, spare->next_spare) : new WorldImage;
  image->references.store(1, std::memory_order_relaxed);
  image->store = this;
  references.fetch_add(1, std::memory_order_relaxed);
  return image;
}

PageImage* ImageStore::new_page(std::uint32_t number) {
  auto* const page = ::new (pages.take()) PageImage;
  page->references = 1;
  page->serial = ++serial;
  page->occupied = 0;
  page->number = number;
  return page;
}

void release(PageImage& page, ImageType& type, ImageStore& store) noexcept {
  if (--page.references != 0) return;
  page.serial = 0;
  if (type.type.bitwise && !type.type.indirect && !type.type.tag) {
    Pool& pool = type.pools[type.power_for(all_bits)];
    for (const std::uint32_t segment : SetBits(page.occupied)) prefetch(page.segments[segment]);
    // Backwards, so that the next snapshot takes them in the order that it writes them.
    for (std::uint32_t segment = 64; segment-- > 0;) {
      if (has_bit(page.occupied, segment) && --page.segments[segment]->references == 0) {
        pool.give(page.segments[segment]);
      }
    }
  } else if (!type.type.tag) {
    for (const std::uint32_t segment : SetBits(page.occupied)) {
      if (--page.segments[segment]->references != 0) continue;
      const Word present = page.present[segment];
      type.free(page.segments[segment], type.power_for(present), count_bits(present));
    }
  }
  store.pages.give(&page);
}

void release(WorldImage& image) noexcept {
  if (image.references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  ImageStore& store = *image.store;
  {
    const std::lock_guard lock(store.mutex);
    for (std::size_t i = image.columns.size(); i-- > 0;) {
      const ColumnImage& column = image.columns[i];
      for (std::size_t page = column.page_count; page-- > 0;) {
        release(*image.pages[column.first_page + page], *column.type, store);
      }
      if (column.resource != nullptr && --column.resource->references == 0) {
        column.type->free(column.resource, 0, 1);
      }
    }
    image.columns.clear();
    image.pages.clear();
    image.next_spare = std::exchange(store.spare, &image);
  }
  release(store);
}

void release(ImageStore& store) noexcept {
  if (store.references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete &store;
}

namespace {

std::size_t memory_beyond(const PageImage& page, const PageImage* base,
                          const ImageType& type) noexcept {
  if (&page == base) return 0;
  std::size_t bytes = sizeof(PageImage);
  for (const std::uint32_t segment : SetBits(type.type.tag ? 0 : page.occupied)) {
    if (base != nullptr && has_bit(base->occupied, segment) &&
        base->segments[segment] == page.segments[segment])
      continue;
    const Word present = page.present[segment];
    bytes += type.memory_of(page.segments[segment], type.power_for(present),
                            type.type.bitwise ? 0 : count_bits(present));
  }
  return bytes;
}

}  // namespace

std::size_t memory_beyond(const Snapshot& snapshot, const Snapshot& base) noexcept {
  static const WorldImage nothing;
  const WorldImage& image = *Internals::image(snapshot);
  const WorldImage& older = base ? *Internals::image(base) : nothing;
  const std::lock_guard lock(image.store->mutex);
  std::size_t bytes = sizeof image + image.columns.capacity() * sizeof(ColumnImage) +
                      image.pages.capacity() * sizeof(void*);
  for (const ColumnImage& column : image.columns) {
    const auto found = std::ranges::find(older.columns, column.type, &ColumnImage::type);
    const ColumnImage same = found != older.columns.end() ? *found : ColumnImage{};
    if (column.resource != nullptr && column.resource != same.resource) {
      bytes += column.type->memory_of(column.resource, 0, 1);
    }
    auto others = std::span(older.pages).subspan(same.first_page, same.page_count);
    for (const PageImage* page :
         std::span(image.pages).subspan(column.first_page, column.page_count)) {
      while (!others.empty() && others[0]->number < page->number) others = others.subspan(1);
      bytes += memory_beyond(*page, others.empty() ? nullptr : others[0], *column.type);
    }
  }
  return bytes;
}

}  // namespace detail

Snapshot::Snapshot(const Snapshot& other) noexcept : image_(other.image_) {
  if (image_ != nullptr) image_->references.fetch_add(1, std::memory_order_relaxed);
}

Snapshot::~Snapshot() {
  if (image_ != nullptr) release(*image_);
}

}  // namespace inlay
