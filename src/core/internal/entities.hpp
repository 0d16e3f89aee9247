// A world's entities, for the modules above the kernel.
//
// An entity's index picks a block (`block_of`) and one of its 64 slots (`slot_of`). A Word is a set
// of slots, with one bit for each. All living entities of a block are of one kind.
#pragma once

#include <inlay/core/detail/world_ref.hpp>
#include <inlay/core/world.hpp>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace inlay::detail {

inline constexpr std::uint32_t slots_per_block = 64;

/// The list of types that a block's entities were spawned with. It lasts as long as its world.
class KindView {
 public:
  KindView() noexcept = default;
  explicit KindView(KindRecord* record) noexcept : record_(record) {}

  explicit operator bool() const noexcept { return record_ != nullptr; }
  /// Small and unique within its world. It follows the order of first use, so it must not reach a
  /// result.
  [[nodiscard]] std::uint32_t id() const noexcept;
  /// For the kernel.
  [[nodiscard]] KindRecord* record() const noexcept { return record_; }

  friend bool operator==(KindView, KindView) = default;

 private:
  KindRecord* record_ = nullptr;
};

/// The 64 slots of one block. It is good until the world next gains or loses an entity.
struct EntityBlock {
  std::uint32_t number = 0;
  Word alive = 0;
  /// Of each slot's present or last entity. Zero if it never had one.
  std::span<const std::uint32_t, slots_per_block> generations;
  /// Null if nothing is alive.
  KindView kind;

  [[nodiscard]] Entity entity(std::uint32_t slot) const noexcept {
    return make_entity(index_at(number, slot), generations[slot]);
  }
};

/// Every block that was ever used is below this number.
std::uint32_t block_count(const World& world) noexcept;

/// Any number will do: a block that the world lacks reads as one that was never used.
EntityBlock entity_block(const World& world, std::uint32_t number) noexcept;

/// The present or last entity at an index. Its generation is zero if there never was one.
Entity entity_at(const World& world, std::uint32_t index) noexcept;

/// In index order.
std::vector<Entity> living_entities(const World& world);

/// How many of these living entities, from the first on, are of one kind.
std::size_t count_same_kind(const World& world, std::span<const Entity> entities) noexcept;

/// The kind of exactly these types, none of them transient.
KindView ensure_kind(World& world, std::span<const TypeInfo* const> types);

/// Tells a world's contents from any other that the process has had, even once they are moved.
std::uint64_t world_id(const World& world) noexcept;

/// `entity 41v3 "goblin"`, for messages.
std::string describe_entity(const World& world, Entity entity);

/// `entity 41v3 is dead`, or whatever else keeps the handle from being alive.
std::string why_dead(const World& world, Entity entity);

/// Throws that, in the name of `call`.
[[noreturn]] void fail_dead(const World& world, Entity entity, const std::string& call);

}  // namespace inlay::detail
