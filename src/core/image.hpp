// What snapshots are made of. A WorldImage lists PageImages, each of which points at the
// ValuesImages of its segments. Those never change once they are made, and are
// shared between snapshots by reference counts. They come from the ImageStore of the world that
// made them, which lives as long as that world or any of its snapshots does.
//
// A weak reference to an image is its address and its serial. The pools keep freed images readable,
// with a serial of zero, so the serial tells whether the address still holds the same image.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "core/column.hpp"
#include "support/prefetch.hpp"

namespace inlay::detail {

/// The head of a copy of one segment's values, or of a resource. A simple type keeps each value in
/// its slot, and any other packs them in slot order.
struct ValuesImage {
  std::size_t references;
  /// For a resource's weak reference. Zero once the image is freed.
  std::uint64_t serial;
};

/// The head, if the type is not bitwise and so its values may own heap.
struct OwningValuesImage : ValuesImage {
  static constexpr std::size_t unmeasured = SIZE_MAX;

  /// Measured when a memory budget first asks, so that other snapshots pay nothing for it.
  std::size_t heap_bytes = unmeasured;
};

struct PageImage {
  std::size_t references;
  /// For the weak reference in BlockVersions. Zero once the image is freed.
  std::uint64_t serial;
  /// The segments for which `present` and `segments` are set.
  Word occupied;
  std::uint32_t number;
  Word present[64];
  /// Null for a tag.
  ValuesImage* segments[64];
};

/// The entity records of one block, which a snapshot holds as if they were the one value of a
/// column. Its presence word is the alive bits.
struct EntityRecordsImage {
  static constexpr std::uint32_t no_kind = ~std::uint32_t{0};

  std::uint32_t generations[64];
  std::uint32_t kind;
};

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::EntityRecordsImage> {
  static constexpr bool indirect = false;
};

namespace inlay::detail {

/// Allocates the images of one type's values. It has its own copy of the TypeInfo, since a snapshot
/// may outlive its world.
struct ImageType {
  ImageType(MemoryResource& memory, const TypeInfo& described, Column* source);

  /// Log2 of the capacity that an image of the `present` values needs.
  [[nodiscard]] std::size_t power_for(Word present) const noexcept;

  ValuesImage* take(std::size_t power) {
    void* const place = pools[power].take();
    if (type.bitwise) return ::new (place) ValuesImage{1, 0};
    return ::new (place) OwningValuesImage{{1, 0}};
  }

  /// The size of an image, with the heap that its `count` values own. The caller holds the mutex.
  [[nodiscard]] std::size_t memory_of(ValuesImage* image, std::size_t power,
                                      std::uint32_t count) const noexcept;

  /// Destroys the first `count` values, and frees the image.
  void free(ValuesImage* image, std::size_t power, std::uint32_t count) noexcept;

  [[nodiscard]] char* values(ValuesImage* image) const noexcept {
    return reinterpret_cast<char*>(image) + offset;
  }

  OwnedType type;
  /// In the store's own world. Null for the entity records.
  Column* column;
  std::size_t offset;
  std::array<Pool, 7> pools;
};

struct ColumnImage {
  ImageType* type = nullptr;
  /// Its part of WorldImage::pages, in order.
  std::size_t first_page = 0;
  std::size_t page_count = 0;
  ValuesImage* resource = nullptr;
  std::uint64_t resource_order = 0;
};

struct WorldImage {
  std::atomic<std::size_t> references{1};
  struct ImageStore* store = nullptr;
  /// The entity records come first.
  std::vector<ColumnImage> columns;
  std::vector<PageImage*> pages;
  WorldImage* next_spare = nullptr;
};

/// The memory of all the snapshots of one world.
struct ImageStore {
  explicit ImageStore(MemoryResource& memory);
  ImageStore(const ImageStore&) = delete;
  ImageStore& operator=(const ImageStore&) = delete;
  ~ImageStore();

  ImageType& type_for(Column& column);
  WorldImage* new_world();
  PageImage* new_page(std::uint32_t number);

  /// One for the world and one for each WorldImage.
  std::atomic<std::size_t> references{1};
  /// Guards all below, and the counts of pages and blocks. A value's destructor may drop a
  /// snapshot.
  std::recursive_mutex mutex;
  std::uint64_t serial = 0;
  Pool pages;
  /// Allocates the images of the entity records.
  ImageType entity_type;
  std::vector<std::unique_ptr<ImageType>> types;
  /// By KindRecord::id, for a restore into another world.
  std::vector<std::vector<const ImageType*>> kinds;
  WorldImage* spare = nullptr;
};

/// The image that a page or a resource last equalled, if that still exists. The caller holds the
/// mutex.
template <class AnyVersions>
auto* base_of(const AnyVersions& versions) noexcept {
  return versions.base != nullptr && versions.base->serial == versions.base_serial ? versions.base
                                                                                   : nullptr;
}

template <class AnyVersions, class Image>
void set_base(AnyVersions& versions, Image* image) noexcept {
  versions.base = image;
  versions.base_serial = image != nullptr ? image->serial : 0;
  versions.base_version = versions.version;
}

void release(PageImage& page, ImageType& type, ImageStore& store) noexcept;
void release(WorldImage& image) noexcept;
void release(ImageStore& store) noexcept;

}  // namespace inlay::detail
