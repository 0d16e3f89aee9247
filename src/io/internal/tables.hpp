// A table is one column of a world under a name that lasts: the unit of saves, hashes and diffs.
// What can be worked out from other columns, such as the target's end of a link, has none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/internal/changes.hpp"
#include "reflect/internal/auxiliary.hpp"

namespace inlay::detail {

/// What tells one table from another: the type that it is about, and what it holds for that type.
struct TableKey {
  std::string subject;
  StorageRole role = StorageRole::values;
  /// For a mark: its own name, and whether a write takes it away.
  std::string mark;
  bool lost_on_write = false;

  /// "Position", "links<Likes>", "events<Hit>", "added<Health>" or "mark<Health, added: main/die>".
  [[nodiscard]] std::string name() const;

  friend bool operator==(const TableKey&, const TableKey&) = default;
};

/// As in "links", by StorageRole.
inline constexpr std::string_view role_names[] = {"values",  "links",   "events", "added",
                                                  "changed", "removed", "mark"};

struct Table {
  TableKey key;
  std::string name;
  const Shape* subject = nullptr;
  /// Of what is stored. Null for a mark.
  const Shape* shape = nullptr;
  /// Null unless it is a world's.
  ColumnView column = {};
  /// Empty unless it holds a system's Local. See ensure_local.
  std::string local_owner = {};
};

/// Empty if the schema has no such thing, or has it as transient.
std::optional<Table> find_table(const Registry& registry, const TableKey& key);

/// Empty for a column that is no part of the state. Fails if the schema lacks its type.
Result<std::optional<Table>> table_of(const Registry& registry, ColumnView column);

/// The column that a table has in a world, made if need be.
ColumnView ensure_column(World& world, const Table& table);

/// All that a world holds, apart from its values.
struct Contents {
  /// Those that hold anything or are in a kind, by name.
  std::vector<Table> tables;
  /// The positions of each kind's tables. Kinds are in the order of their first blocks.
  std::vector<std::vector<std::uint32_t>> kinds;
  /// By KindView::id: its position in `kinds`.
  std::vector<std::uint32_t> kind_numbers;
  /// One past the last block that was ever used.
  std::uint32_t blocks = 0;

  [[nodiscard]] std::uint32_t kind_of(const World& world, std::uint32_t block) const noexcept {
    return kind_numbers[entity_block(world, block).kind.id()];
  }
};

/// Some living entities of one block.
struct SelectedSlots {
  std::uint32_t block = 0;
  Word slots = 0;
};

/// In the order of the blocks.
using SlotSelection = std::vector<SelectedSlots>;

/// With `whole_schema`, it also has the empty tables of the schema's other types. With a
/// `selection`, it has only what those entities need, at a cost that follows their blocks.
Result<Contents> contents_of(const World& world, const Registry& registry,
                             bool whole_schema = false, const SlotSelection* selection = nullptr);

/// Whether any of its slots has ever held an entity.
bool was_used(const EntityBlock& block) noexcept;

/// One past the last block that was ever used.
std::uint32_t used_blocks(const World& world) noexcept;

}  // namespace inlay::detail
