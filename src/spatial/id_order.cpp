#include "spatial/id_order.hpp"

#include <inlay/core/detail/values.hpp>

#include <atomic>
#include <tuple>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "support/prefetch.hpp"

namespace inlay::detail {
namespace {

/// Without a branch, which would be mispredicted every other time.
INLAY_INLINE unsigned is_before(const GlobalId& left, const GlobalId& right) noexcept {
  return static_cast<unsigned>(left.high < right.high) |
         (static_cast<unsigned>(left.high == right.high) &
          static_cast<unsigned>(left.low < right.low));
}

}  // namespace

INLAY_INLINE GlobalId IdOrder::id_at(std::uint32_t index) const {
  if (INLAY_LIKELY(has_value(column_, index))) {
    return *static_cast<const GlobalId*>(column_of(column_).value_at(index));
  }
  if (!required_) return {};
  fail("Neighbours: the world is distributed, but " +
       describe_entity(storage_, storage_.entity_at(index)) +
       " has no GlobalId, so other ranks cannot see it. Give it one, or leave it out by a tag.");
}

IdOrder::IdOrder(const Storage& storage, std::span<const std::uint32_t> indices,
                 const SharedWork& work, bool required)
    : storage_(storage), column_(column_of<GlobalId>(storage)), work_(work), required_(required) {
  if (column_.open_segments == 0 && !required) return;
  // Entities that were numbered as they were spawned, and have stayed, are in order already.
  std::atomic<bool> in_order{true};
  work.run(indices.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    GlobalId previous = first != 0 ? id_at(indices[first - 1]) : GlobalId{};
    for (const std::uint32_t index : indices.subspan(first, end - first)) {
      const GlobalId id = id_at(index);
      if (previous && is_before(previous, id) == 0) return in_order.store(false);
      previous = id;
    }
  });
  is_needed_ = !in_order;
}

void IdOrder::gather(std::span<const std::uint32_t> indices, void* room) {
  auto* const ids = static_cast<GlobalId*>(room);
  work_.run(indices.size(), [&](std::size_t, std::size_t first, std::size_t end) {
    for (std::size_t row = first; row < end; ++row) ::new (ids + row) GlobalId(id_at(indices[row]));
  });
  ids_ = ids;
}

void IdOrder::sort(std::span<const std::uint32_t> starts, std::span<std::uint32_t> numbers) const {
  work_.run(starts.size() - 1, [&](std::size_t, std::size_t first, std::size_t end) {
    std::uint32_t fetched = starts[first];
    for (std::size_t cell = first; cell < end; ++cell) {
      for (const std::uint32_t until = std::min(starts[cell] + 32, starts[end]); fetched < until;) {
        prefetch(&ids_[numbers[fetched++]]);
      }
      const std::uint32_t count = starts[cell + 1] - starts[cell];
      if (count > 1) sort_cell(numbers.subspan(starts[cell], count));
    }
  });
}

void IdOrder::sort_cell(std::span<std::uint32_t> numbers) const {
  // In a small cell, each row's place is the count of the ids before its own.
  constexpr std::size_t few = 16;
  if (const std::size_t count = numbers.size(); count <= few) {
    GlobalId ids[few];
    std::uint32_t sorted[few];
    for (std::size_t i = 0; i < count; ++i) ids[i] = ids_[numbers[i]];
    unsigned taken = 0;
    for (std::size_t i = 0; i < count; ++i) {
      unsigned place = 0;
      for (std::size_t other = 0; other < count; ++other) place += is_before(ids[other], ids[i]);
      sorted[place] = numbers[i];
      taken |= 1U << place;
    }
    // Equal ids take one place.
    if (taken == (1U << count) - 1) return void(std::copy_n(sorted, count, numbers.begin()));
  }
  std::ranges::sort(numbers, {}, [&](std::uint32_t row) { return std::tuple(ids_[row], row); });
  const auto twin = std::ranges::adjacent_find(numbers, {}, [&](auto row) { return ids_[row]; });
  if (!required_ || twin == numbers.end()) return;
  fail("Neighbours: two entities have the GlobalId " + to_string(ids_[*twin]) +
       ". Give GlobalId::child another number for each that is born to one parent in one tick.");
}

}  // namespace inlay::detail
