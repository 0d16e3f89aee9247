// Turns a world of a save's own types into one of the game's.
#pragma once

#include <inlay/io/upgrades.hpp>

#include <map>

#include "io/internal/world_builder.hpp"
#include "reflect/internal/upgrade.hpp"

namespace inlay::detail {

class Conversion {
 public:
  /// One table on its way. Its values stay in the old world until something asks for them.
  struct Shipment {
    /// With the latest name of its subject.
    TableKey key;
    /// Null once it has been opened.
    const Table* closed = nullptr;
    std::map<Entity, Value> values;
    std::optional<Value> resource;
  };

  Conversion(const World& old_world, const Registry& old_types, const Registry& game) noexcept
      : old_(old_world), old_types_(old_types), game_(game), upgrade_(old_types, game.evolution) {}

  Result<std::unique_ptr<World>> run(const LoadOptions& options);

  /// The table of a type, with its values taken out. It is made if need be.
  Shipment& open(std::string_view type, StorageRole role = StorageRole::values);
  [[nodiscard]] const World& old_world() const noexcept { return old_; }

 private:
  [[nodiscard]] TableKey latest(TableKey key) const;
  void open(Shipment& shipment) const;
  Result<void> migrate();
  /// Whether it holds nothing that would be missed.
  [[nodiscard]] bool may_be_left(Shipment& shipment) const;
  Result<void> deliver(Shipment& shipment, WorldBuilder& builder, std::size_t table);

  const World& old_;
  const Registry& old_types_;
  const Registry& game_;
  Upgrade upgrade_;
  /// By the name of the key.
  std::map<std::string, Shipment> shipments_;
};

}  // namespace inlay::detail
