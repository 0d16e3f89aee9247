#include <inlay/core/builder.hpp>

#include "core/internal/types.hpp"
#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {

PartList& PartList::operator=(PartList&& other) noexcept {
  // Through a local, because `other` may be this list, or something that it holds.
  PartList taken(std::move(other));
  clear();
  take(taken);
  return *this;
}

Entity PartList::spawn(Storage& storage) {
  const PlanKey key = plan_key();
  const PlanEntry& entry = storage.plan_cache[key.place];
  SpawnPlan* const plan = entry.plan;
  if (INLAY_LIKELY(head_.trivial && entry.key == key.key &&
                   has_spawn_cache(storage, *plan, state_of(storage).poisons))) {
    return spawn_from_cache(storage, *plan);
  }
  // A constructor or an observer may assign to this list, or destroy it.
  return PartList(std::move(*this)).spawn_slowly(storage);
}

/// spawn_simple, for types that are known only at run time.
INLAY_INLINE Entity PartList::spawn_from_cache(Storage& storage, SpawnPlan& plan) noexcept {
  const std::size_t size = std::exchange(head_, {}).size;
  const Word taken = *plan.taken;
  const std::uint32_t slot = lowest_bit(~taken);
  const Word bit = bit_at(slot);
  const Entity born = make_entity(index_at(plan.block, slot), ++plan.generations[slot]);
  ++storage.size;
  storage.restructure(Reach::none);
  *plan.taken = taken | bit;
  *plan.alive |= bit;
  for (std::size_t i = 0; i < size; ++i) {
    const auto [present, values] = plan.targets[i];
    const Operations& operations = *items_[i].operations;
    *present |= bit;
    if (operations.type->tag) continue;
    void* const place = static_cast<char*>(values) + slot * operations.type->size;
    if (state_of(storage).poisons) unpoison(place, operations.type->size);
    operations.build(place, 1, items_[i].source);
  }
  if (!INLAY_LIKELY((taken | bit) != all_bits)) note_block_full(*plan.kind, plan.block);
  return born;
}

INLAY_NOINLINE Entity PartList::spawn_slowly(Storage& storage) {
  // Raw bytes, because zeroing an array of parts takes longer than filling a few.
  alignas(Part) std::byte few[inline_items * sizeof(Part)];
  std::vector<Part> many(spilled_.empty() ? 0 : head_.size);
  Part* const parts = many.empty() ? reinterpret_cast<Part*>(few) : many.data();
  for (std::size_t i = 0; i < head_.size; ++i) {
    const auto [operations, source] = at(i);
    ::new (parts + i) Part{operations->type, source, operations->build};
  }
  Entity born;
  spawn_parts(storage, plan_key(), {parts, head_.size}, {&born, 1});
  return born;
}

bool PartList::insert_slowly(Item item) {
  OnExit destroy([&] { item.operations->destroy(item.source); });
  for (std::size_t i = 0; i < head_.size; ++i) {
    if (!same_type(*at(i).operations->type, *item.operations->type)) continue;
    std::swap(at(i), item);
    return false;
  }
  if (head_.size >= inline_items) {
    head_.trivial = false;
    spilled_.emplace_back();
  }
  at(head_.size) = item;
  destroy.cancel();
  return true;
}

PartList::Item& PartList::at(std::size_t position) noexcept {
  return position < inline_items ? items_[position] : spilled_[position - inline_items];
}

PlanKey PartList::plan_key() const noexcept { return {head_.key, head_.place % plan_cache_size}; }

void PartList::take(PartList& other) noexcept {
  head_ = std::exchange(other.head_, {});
  spilled_.swap(other.spilled_);
  for (std::size_t i = 0; i < head_.size; ++i) {
    if (i < inline_items) items_[i] = other.items_[i];
    auto& [operations, source] = at(i);
    if (operations->relocate == nullptr) continue;
    void* const to = bytes_ + (static_cast<std::byte*>(source) - other.bytes_);
    operations->relocate(to, std::exchange(source, to));
  }
}

void PartList::clear() noexcept {
  for (std::size_t i = 0; i < head_.size; ++i) at(i).operations->destroy(at(i).source);
  head_ = {};
  spilled_.clear();
}

}  // namespace detail

Entity Builder::spawn() {
  if (spent_) {
    detail::fail("spawn: this builder has already spawned its entity. Call world.build again.");
  }
  detail::require_unlocked(*storage_, "spawn");
  spent_ = true;
  return parts_.spawn(*storage_);
}

}  // namespace inlay
