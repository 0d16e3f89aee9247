// A world without its C++ types: what the other modules stand on. core.hpp does not include it.
//
// Beside these, add_value, remove_value, announce_change, spawn_parts, put_resource,
// remove_resource, find_column and Loop all take a TypeInfo. One that is made at run time must have
// its own anchor, and must outlive every world and snapshot that holds a value of it, or set
// `keeper`.
#pragma once

#include <inlay/core/detail/loop.hpp>
#include <inlay/core/detail/spawn.hpp>
#include <inlay/core/world.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace inlay::detail {

/// The component behind World::name.
struct Name {
  std::string text;
};

}  // namespace inlay::detail

template <>
struct inlay::Traits<inlay::detail::Name> {
  static constexpr bool indirect = true;
};

namespace inlay::detail {

/// `entity 41v3 "goblin"`, for messages.
std::string describe_entity(const Storage& storage, Entity entity);

/// Throws, in the name of `call`, unless the world may be changed now.
void require_unlocked(const Storage& storage, const char* call);

/// Throws, in the name of `call`, inside a loop, an observer or a system.
void require_idle(const Storage& storage, const char* call);

// Columns

/// Every column so far, even empty ones, in the order of first use, which must not reach a result.
std::span<ColumnHead* const> all_columns(const Storage& storage) noexcept;

/// As find_column, but makes the column if there is none. It lasts as long as the world.
ColumnHead& ensure_column(Storage& storage, const TypeInfo& type);

/// The world's own copy of the column's type.
const TypeInfo& type_of(const ColumnHead& column) noexcept;

/// Whether two descriptions, perhaps from different binaries, are of one type.
bool same_type(const TypeInfo& left, const TypeInfo& right) noexcept;

/// The blocks in which the column may have values. Good for the pages below `slots / 4096`.
const BlockSet& blocks_of(const ColumnHead& column) noexcept;

/// How many entities have the type. It counts presence bits.
std::size_t count_values(const ColumnHead& column) noexcept;

/// Those that have the type, disabled or not, in index order.
std::vector<Entity> holders_of(const Storage& storage, const ColumnHead& column);
std::vector<Entity> living_entities(const Storage& storage);

/// The columns of a living entity's components, in no order that may reach a result.
std::vector<ColumnHead*> columns_on(const Storage& storage, Entity entity);

/// The value at an index that has one. For a tag, some address that is not null.
void* erased_value(const ColumnHead& column, std::uint32_t index) noexcept;

/// Bytes that the column holds on the heap, leaving out what its values own.
std::size_t memory_of(const Storage& storage, const ColumnHead& column) noexcept;

/// Bytes that a snapshot holds and `base`, which may be empty, does not, with what its values own.
std::size_t memory_beyond(const Snapshot& snapshot, const Snapshot& base) noexcept;

/// World::touch, for a value that exists.
inline void announce_write(Storage& storage, Entity entity, ColumnHead& column) {
  mark_written(column, block_of(entity.index()), bit_at(entity.index()));
  announce_change(storage, entity, column);
}

// Entities that observers are not told of, or not yet

/// An entity of this kind with no components.
Entity spawn_unannounced(Storage& storage, KindRecord& kind);

/// Runs on_spawn and on_add for such entities, once they are whole.
void announce_births(Storage& storage, std::span<const Entity> born);

/// Destroys a living entity, with no observer or on_leave.
void erase_unannounced(Storage& storage, Entity entity);

// Versions

/// Where a reader of versions left off. The default has seen nothing.
struct Bookmark {
  std::uint64_t world = 0;
  std::uint64_t version = 0;
};

/// Appends, in order, the blocks of `column` that changed since `bookmark`, and moves that on. Null
/// stands for the entity table: generations, alive bits and kinds. Returns false if the bookmark
/// was not this world's: then it lists every block ever written, and the reader must start over. It
/// costs a step per page plus one per changed block, and threads that only read may all call it.
bool changed_blocks(const Storage& storage, const ColumnHead* column, Bookmark& bookmark,
                    std::vector<std::uint32_t>& blocks);

/// The same for the column's resource, which counts as changed when it is added or removed too.
bool resource_changed(const Storage& storage, const ColumnHead& column, Bookmark& bookmark);

// Import. Export reads Storage: generations, alive, and the kind of each block, which is null where
// nothing lives. A block that was never used equals one that does not exist.

/// The kind of exactly these types, none of them transient.
KindRecord& ensure_kind(Storage& storage, std::span<const TypeInfo* const> types);

/// The columns of a kind's types, in no order that may reach a result.
std::vector<const ColumnHead*> columns_of(const KindRecord& kind);

/// Sets the 64 slots of a block that has never been used. `kind` is null if and only if `alive` is
/// zero, and no living slot has generation zero.
void import_block(Storage& storage, std::uint32_t block, KindRecord* kind, Word alive,
                  const std::uint32_t* generations);

/// Builds values, running no observer, in those `slots` of a block, which are alive and lack them.
/// `part.build` is called in slot order, once for each run of slots if the type is bitwise and
/// direct, and otherwise once for each slot. It is not called for a tag.
void import_values(Storage& storage, std::uint32_t block, Word slots, const Part& part);

/// As `world.restore(from->snapshot())`, but it moves from `from`, and copies no value, so it takes
/// any type. Build a world in `from`, then call this: all or nothing. Unless `same_entities` says
/// that equal handles in the two worlds name one entity, every transient component is dropped, and
/// trackers start over.
void adopt(World& world, std::unique_ptr<World> from, bool same_entities = false);

/// A part that calls `build(place)`, which must outlive it, to make one value at a time.
template <class Build>
Part part_calling(const TypeInfo& type, Build& build) noexcept {
  return {&type, &build,
          [](void* place, std::size_t, void* self) { (*static_cast<Build*>(self))(place); }};
}

/// World::spawn, for a list of types that is only known at run time.
inline Entity spawn_erased(Storage& storage, std::span<const Part> parts) {
  Entity born;
  spawn_parts(storage, {}, parts, {&born, 1});
  return born;
}

}  // namespace inlay::detail
