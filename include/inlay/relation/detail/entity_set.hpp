#pragma once

#include <inlay/core/detail/config.hpp>
#include <inlay/relation/entity_list.hpp>

#include <cstddef>
#include <memory>

namespace inlay::detail {

/// The entities that an index has under one key, in index order. Adding or removing one takes about
/// the same time however many there are. A set of one allocates nothing.
class EntitySet {
 public:
  EntitySet() noexcept = default;
  explicit EntitySet(Entity only) noexcept : first_(only) {}

  /// Null if it is empty.
  [[nodiscard]] INLAY_INLINE Entity first() const noexcept { return first_; }

  [[nodiscard]] INLAY_INLINE std::size_t size() const noexcept {
    return many_ ? size_of_many() : static_cast<std::size_t>(static_cast<bool>(first_));
  }

  [[nodiscard]] EntityList list() const;
  /// Writes `size()` indices.
  void copy_indices(std::uint32_t* to) const noexcept;

  /// The set must not be empty, and must lack the entity. If it throws, nothing changes.
  void insert(Entity entity);
  /// The set must have the entity, and at least one other.
  void erase(Entity entity) noexcept;

 private:
  struct Many;
  struct Delete {
    void operator()(Many* many) const noexcept;
  };

  [[nodiscard]] std::size_t size_of_many() const noexcept;
  template <class Visit>
  void for_each(Visit visit) const;

  Entity first_;
  /// Null until the set has had two entities.
  std::unique_ptr<Many, Delete> many_;
};

}  // namespace inlay::detail
