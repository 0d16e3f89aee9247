// A table is one column of a world under a name that lasts: the unit of saves, hashes and diffs.
// What can be worked out from other columns, such as the target's end of a link, has none.
#pragma once

#include <inlay/core/detail/erased.hpp>

#include <optional>
#include <string>
#include <vector>

#include "reflect/companions.hpp"

namespace inlay::detail {

/// What tells one table from another.
struct TableKey {
  std::string subject;
  Keeping keeping = Keeping::values;
  /// For a mark: its own name, and whether a write takes it away.
  std::string mark;
  bool lost_on_write = false;

  /// "Position", "links<Likes>", "events<Hit>", "added<Health>" or "mark<Health, added: main/die>".
  [[nodiscard]] std::string name() const;

  friend bool operator==(const TableKey&, const TableKey&) = default;
};

/// As in "links", by Keeping.
inline constexpr std::string_view keeping_words[] = {"values",  "links",   "events", "added",
                                                     "changed", "removed", "mark"};

struct Table {
  TableKey key;
  std::string name;
  const Shape* subject = nullptr;
  /// Of what is stored. Null for a mark.
  const Shape* shape = nullptr;
  /// Null unless it is a world's.
  const ColumnHead* column = nullptr;
};

/// Empty if the schema has no such thing, or has it as transient.
std::optional<Table> find_table(const Registry& registry, const TableKey& key);

/// Empty for a column that is no part of the state. Fails if the schema lacks its type.
Result<std::optional<Table>> table_of(const Registry& registry, const ColumnHead& column);

/// The column that a table has in a world, made if need be.
ColumnHead& ensure_column(Storage& storage, const Table& table);

/// Whether any entity has the type, or the world has it as a resource.
bool holds_any(const ColumnHead& column) noexcept;

/// All that a world holds, apart from its values.
struct Contents {
  /// Those that hold anything or are in a kind, by name.
  std::vector<Table> tables;
  /// The positions of each kind's tables. Kinds are in the order of their first blocks.
  std::vector<std::vector<std::uint32_t>> kinds;
  /// By KindRecord::id: its position in `kinds`.
  std::vector<std::uint32_t> kind_numbers;
  /// One past the last block that was ever used.
  std::uint32_t blocks = 0;

  [[nodiscard]] std::uint32_t kind_of(const Storage& storage, std::uint32_t block) const noexcept {
    return kind_numbers[storage.blocks[block].kind->id];
  }
};

/// With `whole_schema`, it also has the empty tables of the schema's other types.
Result<Contents> contents_of(const Storage& storage, const Registry& registry,
                             bool whole_schema = false);

/// Some living entities of one block.
struct SelectedSlots {
  std::uint32_t block = 0;
  Word slots = 0;
};

/// In the order of the blocks.
using SlotSelection = std::vector<SelectedSlots>;

/// What the selected entities need, at a cost that follows their blocks.
Result<Contents> contents_of_part(const Storage& storage, const Registry& registry,
                                  const SlotSelection& selection);

bool was_used(const Storage& storage, std::uint32_t block) noexcept;

/// One past the last block that was ever used.
std::uint32_t used_blocks(const Storage& storage) noexcept;

}  // namespace inlay::detail
