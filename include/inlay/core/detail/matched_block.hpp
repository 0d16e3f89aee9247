// What a query whose terms are chosen at run time hands out for one block.
#pragma once

#include <inlay/core/detail/storage.hpp>

#include <cstddef>
#include <cstdint>

namespace inlay::detail {

/// One term's values. That of each slot in `present` is at `base + slot * stride`.
struct TermValues {
  void* base = nullptr;
  /// Of the slots that match.
  Word present = 0;
  std::size_t stride = 0;
  bool writes = false;
};

struct MatchedBlock {
  const Storage* storage = nullptr;
  std::uint32_t number = 0;
  Word mask = 0;
  const TermValues* terms = nullptr;
  std::size_t term_count = 0;

  [[nodiscard]] Entity entity(std::uint32_t slot) const noexcept {
    return storage->entity_at(index_at(number, slot));
  }
};

}  // namespace inlay::detail
