// The replicated values of a server's world, encoded once for all its clients.
//
// Each client's Replica needs to know which values differ from those that it has sent. The cache
// finds that out once. In each tick it asks the world which blocks have been written. When a
// replica asks for an entity of such a block, the cache encodes the entity's values again and
// compares the bits with those that it has. Only a value whose bits differ gets a new version, so a
// write that changes nothing, or less than a quantisation step, causes no traffic.
//
// With a visibility rule the cache is lazy, and encodes only what some client sees. Without one,
// `refresh` updates every written block and lists the entities that changed.
//
// An entity with components for its owner alone is cached a second time without them. Other
// clients' replicas are given only that one, so they cannot send what they must not.
#pragma once

#include <inlay/schedule/peers.hpp>

#include <set>

#include "net/protocol.hpp"
#include "net/wire_handles.hpp"

namespace inlay::detail {

/// One component of one entity, or all its links of one relation.
struct CachedValue {
  /// Changes when, and only when, the encoded value does. Zero if the entity lacks the type.
  std::uint64_t version = 0;
  bool has_handles = false;
  /// A component or a single link is in `single`, which saves an allocation. Several links are in
  /// `links`.
  EncodedValue single;
  std::vector<EncodedValue> links;

  [[nodiscard]] std::span<const EncodedValue> encoded() const noexcept {
    return links.empty() ? std::span(&single, version != 0 ? 1 : 0) : std::span(links);
  }
};

struct CachedEntity {
  Entity entity;
  /// The tick in which it was last brought up to date, and in which its owner or one of its values
  /// last changed.
  std::uint64_t checked = 0;
  std::uint64_t changed = 0;
  /// A bit for each component of the protocol that the entity has.
  Word present = 0;
  bool has_handles = false;
  /// Kept up to date only while it has a component that is for its owner alone.
  PeerId owner = 0;
  /// One for each component of the protocol.
  CachedValue* values = nullptr;
};

class ValueCache {
 public:
  ValueCache(World& world, const NegotiatedProtocol& negotiated)
      : protocol(negotiated),
        handles(world),
        world_(world, "Server"),
        types_(protocol.components.size()) {}

  /// Starts a tick, by finding the blocks that have been written. Ticks count from 1.
  void begin(std::uint64_t tick);

  /// Brings every entity up to date, for clients that see them all. If the tick before did so too,
  /// it reads only the blocks that have been written since.
  void refresh();

  /// After `refresh`: whether it read only the written blocks. If so, `changed` lists the entities
  /// that are new or have new values or owners, and `gone` those that died or lost their last
  /// replicated component.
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

  /// Brings a living entity up to date, and returns what a client may know of it. The reference
  /// stays valid. It is up to date until the next `begin`, and after that until the entity is among
  /// those that `changed`.
  const CachedEntity& get(Entity entity, PeerId peer) {
    const CachedEntity& whole = update(entity);
    const bool is_shown = (whole.present & protocol.owner_only) == 0 || whole.owner == peer;
    return is_shown ? whole : redacted_.at(entity.index()).cached;
  }

  /// Starts fetching the memory that `get` will read. Any handle will do.
  void prefetch_entity(Entity entity) noexcept;

  /// After `refresh`: every entity that has a replicated component, in index order.
  [[nodiscard]] std::vector<Entity> entities() const;

  const NegotiatedProtocol& protocol;
  WireHandles handles;
  /// Asked in each tick about each entity that has a component which only its owner is sent.
  std::function<PeerId(Entity)> owner_of;

 private:
  /// What `begin` last found of one type in one block. A ColumnView's calls are not inline, so the
  /// send path asks once for each written block, and not for each entity.
  struct WrittenBlock {
    std::uint64_t tick = 0;
    Word present = 0;
    /// Only for prefetching. Null if the values do not lie in an array.
    const char* array = nullptr;
  };

  struct Type {
    ColumnView column;
    std::size_t size = 0;
    ChangeCursor cursor;
    std::vector<WrittenBlock> written;
  };

  /// Both vectors are empty until an entity of the block is asked for.
  struct CachedBlock {
    std::vector<CachedEntity> entities;
    /// By slot, and then by type.
    std::vector<CachedValue> values;
    /// Only for prefetching: where the block's generations lay in the tick `located`.
    const std::uint32_t* generations = nullptr;
    std::uint64_t located = 0;
  };

  /// A handle in the cached value of one type, on the entity with this index.
  struct Reference {
    Entity target;
    std::uint32_t index = 0;
    std::size_t type = 0;

    friend auto operator<=>(const Reference&, const Reference&) = default;
  };

  /// An entity as all but its owner see it.
  struct Redacted {
    CachedEntity cached;
    std::vector<CachedValue> values;
  };

  const CachedEntity& update(Entity entity);
  void redact(const CachedEntity& whole, std::uint32_t index);
  void refresh_block(std::uint32_t block);
  void update_references(std::uint32_t index, std::size_t type,
                         std::span<const EncodedValue> before, std::span<const EncodedValue> after);
  void encode(const Declaration& declaration, const void* value, Entity entity);

  WorldRef world_;
  std::vector<Type> types_;
  std::vector<CachedBlock> blocks_;
  /// By index. It never shrinks, since replicas point into it.
  std::unordered_map<std::uint32_t, Redacted> redacted_;
  std::uint64_t tick_ = 0;
  std::uint64_t last_version_ = 0;
  /// Sorted by target, to find the values that must be sent again when an entity enters or leaves a
  /// view.
  std::set<Reference> references_;

  /// The blocks that this tick found written, or in which entities were spawned or destroyed.
  std::vector<std::uint32_t> written_;
  ChangeCursor entity_cursor_;
  /// The last tick whose `refresh` finished, or zero.
  std::uint64_t refreshed_ = 0;
  bool is_incremental_ = false;
  std::vector<Entity> changed_;
  std::vector<Entity> gone_;

  /// What `encode` last produced.
  std::vector<EncodedValue> scratch_;
};

}  // namespace inlay::detail
