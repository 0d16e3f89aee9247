#pragma once

#include <inlay/core/global_id.hpp>

#include "io/distributed/trees.hpp"

namespace inlay::detail {

/// A world's ghosts. Its calls do what Shard's do, and the cache is up to date.
class Ghosts {
 public:
  Ghosts(World& world, const Registry& registry);
  Ghosts(const Ghosts&) = delete;
  Ghosts& operator=(const Ghosts&) = delete;
  ~Ghosts() { on_reset_.disconnect(); }

  Result<void> share(const Shape& component);
  Result<void> pack(std::span<const Entity> entities, std::string& out) const;
  Result<void> update(TableCache& tables, std::span<const std::string_view> packs);
  [[nodiscard]] std::optional<std::size_t> source_of(GlobalId id) const;
  Result<void> check(TableCache& tables) const;

 private:
  struct Known {
    Entity entity;
    std::size_t source = 0;
    /// The last update that had it.
    std::uint64_t update = 0;
  };

  Result<void> read_pack(class WorldBuilder& builder, std::string_view pack, std::size_t source);

  World& world_;
  const Registry& registry_;
  /// By name, so that the order of the calls of `share` means nothing.
  std::vector<Table> shared_;
  std::unordered_map<GlobalId, Known> known_;
  std::uint64_t updates_ = 0;
  /// As the last update left them.
  std::vector<Entity> entities_;
  std::vector<GlobalId> ids_;
  std::vector<std::uint64_t> hashes_;
  /// The world may have ghosts that are not among the known ones.
  bool was_reset_ = true;
  Observer on_reset_;
};

}  // namespace inlay::detail
