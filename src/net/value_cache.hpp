// The replicated values of a server's world, encoded once for all its clients. It reads only what
// some client sees, and only again when that block has been written.
#pragma once

#include <set>

#include "core/internal/changes.hpp"
#include "net/protocol.hpp"

namespace inlay::detail {

struct CachedValue {
  /// It changes when, and only when, the pieces do. Zero if the entity lacks the type.
  std::uint64_t version = 0;
  bool has_handles = false;
  /// A component's, or else a relation's links.
  Piece single;
  std::vector<Piece> links;

  [[nodiscard]] std::span<const Piece> encoded() const noexcept {
    return links.empty() ? std::span(&single, version != 0 ? 1 : 0) : std::span(links);
  }
};

struct CachedEntity {
  Entity entity;
  /// When it was last brought up to date, and when any of its values last changed.
  std::uint64_t checked = 0;
  std::uint64_t changed = 0;
  /// A bit for each component of the protocol.
  Word present = 0;
  bool has_handles = false;
  /// One for each component of the protocol.
  CachedValue* values = nullptr;
};

class ValueCache {
 public:
  ValueCache(const World& world, const NegotiatedProtocol& protocol)
      : world_(world, "Server"), protocol_(protocol), types_(protocol.components.size()) {}

  /// Finds which blocks have been written. `tick` rises from 1.
  void begin(std::uint64_t tick);

  /// Brings every entity up to date, for clients that see them all. If the tick before did so too,
  /// it reads only the blocks that have been written since.
  void refresh();

  /// After `refresh`: whether it read only those blocks. If so, `changed` lists the entities that
  /// are new or have other values, and `gone` those that died or lost the last of the components.
  [[nodiscard]] bool is_incremental() const noexcept { return is_incremental_; }
  [[nodiscard]] std::span<const Entity> changed() const noexcept { return changed_; }
  [[nodiscard]] std::span<const Entity> gone() const noexcept { return gone_; }

  /// Calls `visit(entity)` for each entity with a value or a link that holds the handle.
  template <class Visit>
  void each_referrer(Entity target, Visit visit) const {
    for (auto at = references_.lower_bound({target, 0, 0});
         at != references_.end() && at->target == target; ++at) {
      visit(blocks_[block_of(at->index)].entities[slot_of(at->index)].entity);
    }
  }

  /// The entity is alive. The reference is good until the next `begin`.
  const CachedEntity& get(Entity entity);

  /// Starts fetching what `get` will read. Any handle will do.
  void prefetch_entity(Entity entity) const noexcept;

  /// The entities that have any of the components.
  [[nodiscard]] std::vector<Entity> entities() const;

 private:
  struct Type {
    ColumnView column;
    ChangeCursor cursor;
    /// By block: the tick in which it was last found written.
    std::vector<std::uint64_t> written;
  };

  struct CachedBlock {
    std::vector<CachedEntity> entities;
    std::vector<CachedValue> values;
  };

  /// A handle in the cached value of one type, on the entity with this index.
  struct Reference {
    Entity target;
    std::uint32_t index = 0;
    std::size_t type = 0;

    friend auto operator<=>(const Reference&, const Reference&) = default;
  };

  [[nodiscard]] Word replicated_in(std::uint32_t block) const noexcept;
  void refresh_block(std::uint32_t block);
  void update_references(std::uint32_t index, std::size_t type, std::span<const Piece> before,
                         std::span<const Piece> after);
  void encode(const Declaration& declaration, const void* value, Entity entity);

  WorldRef world_;
  const NegotiatedProtocol& protocol_;
  std::vector<Type> types_;
  std::vector<CachedBlock> blocks_;
  std::uint64_t tick_ = 0;
  std::uint64_t last_version_ = 0;
  std::set<Reference> references_;

  /// The blocks that this tick found written, in any column or in the entity table.
  std::vector<std::uint32_t> written_;
  ChangeCursor entity_cursor_;
  /// The last tick whose `refresh` finished, or zero.
  std::uint64_t refreshed_ = 0;
  bool is_incremental_ = false;
  std::vector<Entity> changed_;
  std::vector<Entity> gone_;

  std::vector<Piece> scratch_;
};

}  // namespace inlay::detail
