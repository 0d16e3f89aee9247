// Builds a new world from data that may be damaged or hostile. Every reader of saves goes through
// it: first the slots (set_block, or add_entity and add_dead), then the values of each table, and
// then `finish`. It checks limits before it allocates, and the world that it returns is consistent.
#pragma once

#include <inlay/io/save.hpp>

#include "io/internal/block_gaps.hpp"
#include "io/internal/tables.hpp"
#include "reflect/internal/draft.hpp"
#include "support/bytes.hpp"
#include "support/limits.hpp"

namespace inlay::detail {

/// As in "entity 41v3: Inventory.items[2]: it is empty." The entity is null for a resource.
Problem problem_in(const Table& table, Entity entity, const Problem& problem);

/// Tables and kinds go by their positions in the lists that it was given.
class WorldBuilder {
 public:
  WorldBuilder(std::vector<Table> tables, const std::vector<std::vector<std::uint32_t>>& kinds,
               const LoadOptions& options, std::pmr::memory_resource* memory = nullptr);

  /// Adds values to a world that exists, with no limit. It has no use for slots, nor `finish`.
  WorldBuilder(World& world, std::vector<Table> tables,
               const std::vector<std::vector<std::uint32_t>>& kinds);

  WorldBuilder(const WorldBuilder&) = delete;
  WorldBuilder& operator=(const WorldBuilder&) = delete;
  ~WorldBuilder();

  [[nodiscard]] const std::vector<Table>& tables() const noexcept { return tables_; }
  [[nodiscard]] std::size_t kind_count() const noexcept { return kinds_.size(); }
  [[nodiscard]] KindView kind(std::size_t position) const noexcept { return kinds_[position]; }
  [[nodiscard]] Budget& budget() noexcept { return budget_; }
  [[nodiscard]] World& world() const noexcept { return world_; }

  /// Makes room for this many slots.
  Result<void> reserve(std::uint64_t slots);

  /// All of a block that has been reserved. `kind` counts only if a slot is alive.
  void set_block(std::uint32_t block, std::uint32_t kind, Word alive,
                 const std::uint32_t* generations);

  /// Or else slots one at a time, in any order. So that one mistyped handle cannot allocate a huge
  /// world, an index may be only as high as the dead runs so far, and a file of `size` bytes, could
  /// account for. An entity with no kind takes that of its block.
  void allow_slots_for(std::uint64_t size) noexcept { slot_limit_ += 256 * size; }
  Result<void> add_entity(Entity entity, std::optional<std::uint64_t> kind);
  Result<void> add_dead(Entity first, std::uint64_t count);

  /// A default value for a living entity, to be filled in. For a mark, some address.
  Result<void*> add_value(std::size_t table, Entity entity);
  Result<void*> add_resource(std::size_t table);

  /// Those two refuse a type that has no default. `add_drafted` adds such a value instead, once
  /// `fill(place, parts)` has written it in a Draft. A null entity means the resource.
  [[nodiscard]] bool needs_draft(std::size_t table) const noexcept {
    return tables_[table].shape != nullptr && !has_default(*tables_[table].shape);
  }
  template <class Fill>
  Outcome add_drafted(std::size_t table, Entity entity, Fill fill) {
    if (Outcome problem = check_place(tables_[table], entity)) return problem;
    Draft draft(*tables_[table].shape);
    Outcome problem = fill(draft.get(), draft.parts());
    if (!problem) add_moved(tables_[table], entity, draft);
    return problem;
  }

  // These read what encode_value and encode_block wrote. They return the problem with a value, as
  // problem_in words it, and leave any other in `in`.

  Outcome decode_resource(std::size_t table, ByteReader& in);
  /// The block has none of the table's values yet.
  Outcome decode_block(std::size_t table, std::uint32_t block, Word slots, ByteReader& in);

  // Copies from another world, whose tables have the same layout. Handles stay as they are.

  /// The builder has the kinds of `contents`, in the same order. Unless `only` is empty, it gets
  /// just those blocks, side by side, and just the selected slots are alive.
  Result<void> copy_slots(const World& from, const Contents& contents, const SlotSelection& only);
  /// The values that `from` has in some slots, into a block that has none of the table's yet. A
  /// problem is as problem_in words it.
  Outcome copy_block(std::size_t table, std::uint32_t block, const Table& from,
                     SelectedSlots source);

  /// Rebuilds the data that saves leave out, and checks what one value alone cannot show. For a
  /// compact world, `closed` has its gaps, and the handles in its components are mapped to it.
  Result<std::unique_ptr<World>> finish(const BlockGaps& closed = {});

 private:
  void add_columns(const std::vector<std::vector<std::uint32_t>>& kinds);
  Result<void> add_slots(Entity first, std::uint32_t count, KindView kind);
  /// Checks that the table can have values in these slots, and charges the budget for them.
  Outcome prepare(const Table& table, std::uint32_t block, Word slots);
  /// The same for one value that is not there yet, or with a null entity for the resource.
  Outcome check_place(const Table& table, Entity entity);
  Outcome decode_drafted(std::size_t table, Entity entity, ByteReader& in);
  void add_moved(const Table& table, Entity entity, const Draft& draft);
  void add_defaults(const Table& table, std::uint32_t block, Word slots);

  /// On the heap, because moving a World ends the program if memory has run out.
  std::unique_ptr<World> owned_;
  World& world_ = *owned_;
  std::vector<Table> tables_;
  std::vector<KindView> kinds_;
  std::uint32_t max_slots_;
  Budget budget_;
  /// The most slots that add_entity and add_dead may reach.
  std::uint64_t slot_limit_;
};

/// The most slots in a run that dead_runs makes.
inline constexpr std::uint32_t longest_dead_run = 4096;

/// Dead slots that have been used, as runs of one generation: the first's last handle, and a count.
/// For a compact world, they are in the save's numbering, and each of its gaps is one more.
std::vector<std::pair<Entity, std::uint32_t>> dead_runs(const World& world, const BlockGaps& gaps);

/// Why the table's values cannot be made, or nothing.
Outcome why_unloadable(const Table& table);

}  // namespace inlay::detail
