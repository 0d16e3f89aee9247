// Changing a world without its C++ types, for the modules above the kernel. A Part says how to
// build the values of one type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/internal/columns.hpp"

namespace inlay::detail {

/// A part that calls `build(place)`, which must outlive it, to make one value at a time.
template <class Build>
Part part_calling(const TypeInfo& type, Build& build) noexcept {
  return {&type, &build,
          [](void* place, std::size_t, void* self) { (*static_cast<Build*>(self))(place); }};
}

// Guards. Each throws in the name of `call`.

/// Unless the world may be changed now.
void require_unlocked(const World& world, const char* call);
/// Inside a loop, an observer or a system.
void require_idle(const World& world, const char* call);
/// For a reader of changes, which would miss what a running loop has yet to write.
void require_no_loop(const World& world, const char* call);

// What World's own calls do, observers and errors included

/// Spawns all of `born` or, if a constructor throws, none.
void spawn_parts(World& world, std::span<const Part> parts, std::span<Entity> born);
/// The same, after checking that there is room for `count`.
std::vector<Entity> spawn_many_parts(World& world, std::span<const Part> parts, std::size_t count);
/// Returns the value, or null if an observer removed it. Throws if the entity has one or is dead.
void* add_value(World& world, Entity entity, const Part& part, const char* call);
bool remove_value(World& world, Entity entity, const TypeInfo& type);
/// Builds the resource, and then destroys the one that it replaces, if any.
void* put_resource(World& world, const Part& part, const char* call);
bool remove_resource(World& world, const TypeInfo& type);

// Building entities that observers are not told of, or not yet

/// An entity of this kind with no components.
Entity spawn_unannounced(World& world, KindView kind);
/// Appends `count` such entities to `born`, or throws and appends none.
void spawn_unannounced(World& world, KindView kind, std::size_t count, std::vector<Entity>& born);

/// Builds values in those `slots` of a block, which are alive and lack them. `part.build` is called
/// in slot order, and may be given a run of slots at once if the type is bitwise. It is not called
/// for a tag.
void import_values(World& world, std::uint32_t block, Word slots, const Part& part);

/// Runs on_spawn and on_add for such entities, once they are whole.
void announce_spawned(World& world, std::span<const Entity> born);

/// Destroys a living entity, with no observer or on_leave.
void erase_unannounced(World& world, Entity entity);

// Loading: build a second world, block by block, and then adopt it

/// The most slots that a world can have.
inline constexpr std::uint32_t most_slots = 0xffff'f000;

/// About how many bytes `reserve_slots` would allocate.
struct SlotCost {
  std::uint64_t entities = 0;
  /// For the directories of the columns and kinds that the world has so far.
  std::uint64_t directories = 0;
};
SlotCost cost_of_slots(const World& world, std::uint32_t slots) noexcept;
void reserve_slots(World& world, std::uint32_t slots);

/// Sets the 64 slots of a block that has no values. `kind` is null if and only if `alive` is zero,
/// and no living slot has generation zero.
void import_block(World& world, std::uint32_t block, KindView kind, Word alive,
                  const std::uint32_t* generations);

/// Removes every value that has an on_leave, without running that: for a world that is given up
/// half built.
void discard_links(World& world) noexcept;

/// As `world.restore(from->snapshot())`, but it moves from `from`, and copies no value, so it takes
/// any type. It does all or nothing. Unless `same_entities` says that equal handles in the two
/// worlds name one entity, every transient component is dropped, and trackers start over.
/// LoadOptions::keep_transients is how a user says so.
void adopt(World& world, std::unique_ptr<World> from, bool same_entities = false);

}  // namespace inlay::detail
