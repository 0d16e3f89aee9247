#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>

namespace inlay {

/// A handle to an entity: a 32-bit index and a 32-bit generation. The default handle is null.
/// A handle stays safe to keep and to use after its entity is gone: it never reaches another one.
class Entity {
 public:
  constexpr Entity() noexcept = default;

  /// The handle whose bits() are `bits`. Zero is null.
  [[nodiscard]] static constexpr Entity from_bits(std::uint64_t bits) noexcept {
    Entity entity;
    entity.index_ = static_cast<std::uint32_t>(bits);
    entity.generation_ = static_cast<std::uint32_t>(bits >> 32);
    return entity;
  }

  /// The generation in the high half and the index in the low half.
  [[nodiscard]] constexpr std::uint64_t bits() const noexcept {
    return std::uint64_t{generation_} << 32 | index_;
  }

  /// No two living entities of a world share an index. It may be reused once its entity is gone.
  [[nodiscard]] constexpr std::uint32_t index() const noexcept { return index_; }

  /// How many entities have had this index, this one included.
  [[nodiscard]] constexpr std::uint32_t generation() const noexcept { return generation_; }

  /// Whether the handle is not null. World::alive says whether its entity still exists.
  constexpr explicit operator bool() const noexcept { return bits() != 0; }

  /// Handles order by index, as loops visit them, and then by generation.
  friend constexpr auto operator<=>(const Entity&, const Entity&) noexcept = default;

 private:
  std::uint32_t index_ = 0;
  std::uint32_t generation_ = 0;
};

/// Index and generation, as in "41v3", or "null".
[[nodiscard]] std::string to_string(Entity entity);
std::ostream& operator<<(std::ostream& out, Entity entity);

}  // namespace inlay

template <>
struct std::hash<inlay::Entity> {
  std::size_t operator()(inlay::Entity entity) const noexcept {
    return static_cast<std::size_t>(entity.bits() ^ (entity.bits() >> 32));
  }
};
