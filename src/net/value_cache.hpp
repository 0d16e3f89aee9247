// The replicated values of a server's world, encoded once for all its clients. It reads only what
// some client sees, and only again when that block has been written.
#pragma once

#include <inlay/core/detail/erased.hpp>

#include "net/protocol.hpp"

namespace inlay::detail {

struct CachedValue {
  /// It changes when, and only when, the pieces do. Zero if the entity lacks the type.
  std::uint64_t version = 0;
  bool has_handles = false;
  /// A component's, or else a relation's links.
  Piece single;
  std::vector<Piece> links;

  [[nodiscard]] std::span<const Piece> pieces() const noexcept {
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
  ValueCache(const Storage& storage, const Agreement& agreement)
      : storage_(storage), agreement_(agreement), types_(agreement.components.size()) {}

  /// Finds which blocks have been written. `tick` rises from 1.
  void begin(std::uint64_t tick);

  /// The entity is alive. The reference is good until the next `begin`.
  const CachedEntity& of(Entity entity);

  /// Starts fetching what `of` will read. Any handle will do.
  void expect(Entity entity) const noexcept;

  /// The entities that have any of the components.
  [[nodiscard]] std::vector<Entity> holders() const;

 private:
  struct Type {
    const ColumnHead* column = nullptr;
    Bookmark bookmark;
    /// By block: the tick in which it was last found written.
    std::vector<std::uint64_t> written;
  };

  struct CachedBlock {
    std::vector<CachedEntity> entities;
    std::vector<CachedValue> values;
  };

  void encode(const Declaration& declaration, const void* value, Entity entity);

  const Storage& storage_;
  const Agreement& agreement_;
  std::vector<Type> types_;
  std::vector<CachedBlock> blocks_;
  std::uint64_t tick_ = 0;
  std::uint64_t last_version_ = 0;
  std::vector<std::uint32_t> changed_;
  std::vector<Piece> pieces_;
};

}  // namespace inlay::detail
