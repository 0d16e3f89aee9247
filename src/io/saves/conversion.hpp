// Turns a world of a save's own types into one of the game's.
//
// Each saved table becomes a PendingTable under its latest name. Migrations then run, and whichever
// tables they ask for are turned into Values that they can edit. Last, each pending table is
// written into a new world: by a direct copy if its layout is unchanged and no migration has read
// it, and otherwise through `assign`, which matches fields by name.
#pragma once

#include <inlay/io/upgrades.hpp>

#include <map>

#include "io/internal/world_builder.hpp"
#include "reflect/internal/upgrade.hpp"

namespace inlay::detail {

class Conversion {
 public:
  /// A table that is yet to be converted. Its values stay in the old world until it is opened.
  struct PendingTable {
    /// With the latest name of its subject.
    TableKey key;
    /// The old world's table. Null once it has been opened, and `values` and `resource` hold it.
    const Table* saved = nullptr;
    std::map<Entity, Value> values;
    std::optional<Value> resource;
  };

  Conversion(const World& old_world, const Registry& old_types, const Registry& game) noexcept
      : old_(old_world), old_types_(old_types), game_(game), upgrade_(old_types, game.evolution) {}

  Result<std::unique_ptr<World>> run(const LoadOptions& options, std::pmr::memory_resource* memory);

  /// A type's table as Values, for a migration. It is made if the save has none.
  PendingTable& open(std::string_view type, StorageRole role = StorageRole::values);
  /// The same for the Locals of a type.
  std::vector<PendingTable*> open_locals(std::string_view type);
  [[nodiscard]] const World& old_world() const noexcept { return old_; }

 private:
  [[nodiscard]] TableKey latest(TableKey key) const;
  /// The latest name of a Local's type. Empty for any other table.
  [[nodiscard]] std::string local_type_of(const PendingTable& pending) const;
  void open(PendingTable& pending) const;
  Result<void> migrate();
  /// Whether a table that the game's schema lacks can be left out without losing data.
  [[nodiscard]] bool may_be_discarded(PendingTable& pending) const;
  Result<void> convert(PendingTable& pending, WorldBuilder& builder, std::size_t table);

  const World& old_;
  const Registry& old_types_;
  const Registry& game_;
  Upgrade upgrade_;
  /// By the name of the key.
  std::map<std::string, PendingTable> pending_;
};

}  // namespace inlay::detail
