#pragma once

#include <inlay/core/entity.hpp>

#include <cstddef>
#include <vector>

namespace inlay {

/// Handles that a lookup found. It is a copy, so the world may change while it is walked. Up to
/// four need no allocation.
class EntityList {
 public:
  using value_type = Entity;

  [[nodiscard]] const Entity* begin() const noexcept { return many_.empty() ? few_ : many_.data(); }
  [[nodiscard]] const Entity* end() const noexcept { return begin() + size(); }
  [[nodiscard]] std::size_t size() const noexcept { return many_.empty() ? count_ : many_.size(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

  /// Null past the end.
  [[nodiscard]] Entity operator[](std::size_t position) const noexcept {
    return position < size() ? begin()[position] : Entity{};
  }

  void push_back(Entity entity) {
    if (many_.empty() && count_ < most_inline) {
      few_[count_++] = entity;
      return;
    }
    if (many_.empty()) many_.assign(few_, few_ + count_);
    count_ = 0;
    many_.push_back(entity);
  }

  operator std::vector<Entity>() const { return {begin(), end()}; }

 private:
  static constexpr std::size_t most_inline = 4;

  std::size_t count_ = 0;
  Entity few_[most_inline];
  std::vector<Entity> many_;
};

}  // namespace inlay
