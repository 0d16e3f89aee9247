// A world's components and resources without their C++ types, for the modules above the kernel.
// These calls say nothing of how values are stored, so the kernel is free to change that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/internal/entities.hpp"
#include "core/internal/types.hpp"

namespace inlay::detail {

/// Where a reader of changes left off. The default has seen nothing.
struct ChangeCursor {
  std::uint64_t world = 0;
  std::uint64_t version = 0;
};

/// All that a world holds of one type: its components and its resource. A view lasts as long as
/// the world. Like a pointer, it may be null, and a const view can still write.
class ColumnView {
 public:
  ColumnView() noexcept = default;
  explicit ColumnView(const ColumnHead& head) noexcept : head_(const_cast<ColumnHead*>(&head)) {}

  explicit operator bool() const noexcept { return head_ != nullptr; }
  friend auto operator<=>(ColumnView, ColumnView) = default;

  /// The world's own copy.
  [[nodiscard]] const TypeInfo& type() const noexcept;

  /// The blocks in which some entity has the type, in order.
  [[nodiscard]] std::vector<std::uint32_t> blocks() const;
  /// The slots of a block that have the type. Any number will do.
  [[nodiscard]] Word present(std::uint32_t block) const noexcept;
  /// The value at an index that has one. For a tag, some address that is not null.
  [[nodiscard]] void* value(std::uint32_t index) const noexcept;
  /// The array in which a block's values lie by slot. Null if they lie apart, or there are none.
  [[nodiscard]] void* array(std::uint32_t block) const noexcept;
  /// Null if the entity is dead or lacks the type.
  [[nodiscard]] void* find(Entity entity) const noexcept;
  /// The same for each entity. `values` has room for as many. Returns how many are not null.
  std::size_t find_all(std::span<const Entity> entities, const void** values) const noexcept;
  [[nodiscard]] bool contains(Entity entity) const noexcept { return find(entity) != nullptr; }

  /// Null if there is none.
  [[nodiscard]] void* resource() const noexcept;
  /// The same, and marks it changed.
  void* edit_resource() const noexcept;  // NOLINT(modernize-use-nodiscard)

  [[nodiscard]] bool has_components() const noexcept;
  [[nodiscard]] bool empty() const noexcept { return resource() == nullptr && !has_components(); }
  /// How many entities have the type, disabled or not, and which, in index order.
  [[nodiscard]] std::size_t count() const noexcept;
  [[nodiscard]] std::vector<Entity> entities() const;
  /// Bytes that it holds on the heap, leaving out what its values own.
  [[nodiscard]] std::size_t memory() const noexcept;
  /// For a report on memory. No result may depend on it.
  struct Forms {
    std::size_t arrays = 0;
    std::size_t values_in_arrays = 0;
    std::size_t pooled_blocks = 0;
  };
  [[nodiscard]] Forms forms() const noexcept;
  /// At most about how many more bytes it would hold if these slots of a block gained values.
  [[nodiscard]] std::uint64_t memory_to_add(std::uint32_t block, Word slots) const noexcept;

  /// World::touch, for a value that exists.
  void touch(Entity entity) const;
  /// Removes a value, if there is one, with no observer or on_leave.
  void discard(Entity entity) const noexcept;

  /// Appends, in order, the blocks that changed since `cursor`, and moves that on. Returns false if
  /// the cursor was not this world's: then it lists every block ever written, and the reader must
  /// start over. It costs a step per 64 blocks plus one per changed block, and threads that only
  /// read may all call it.
  bool changed_blocks(ChangeCursor& cursor, std::vector<std::uint32_t>& blocks) const;
  /// The same for the resource, which counts as changed when it is added or removed too.
  bool resource_changed(ChangeCursor& cursor) const;

 private:
  ColumnHead* head_ = nullptr;
};

/// If the world has not met the type, an empty column that must not be written, and that does not
/// follow later changes. Any number of threads may call it. Throws if the world knows the name with
/// another layout.
ColumnView find_column(const World& world, const TypeInfo& type);

/// The same, but whatever its layout, for a caller that reads no value.
ColumnView find_column_by_name(const World& world, const TypeInfo& type) noexcept;

/// As find_column, but makes the column if there is none.
ColumnView ensure_column(World& world, const TypeInfo& type);

// The order of these lists must not reach a result.

/// Every column so far, even empty ones. The list only grows at its end, so a caller may `skip`
/// those that it has.
std::vector<ColumnView> all_columns(const World& world, std::size_t skip = 0);
/// Those of an entity's components. None if it is dead.
std::vector<ColumnView> columns_on(const World& world, Entity entity);
std::vector<ColumnView> columns_of(KindView kind);

/// As ColumnView::changed_blocks, for what EntityBlock shows.
bool changed_entity_blocks(const World& world, ChangeCursor& cursor,
                           std::vector<std::uint32_t>& blocks);

}  // namespace inlay::detail
