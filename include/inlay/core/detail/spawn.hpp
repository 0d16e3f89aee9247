// Spawning. One entity of simple types is placed inline.
#pragma once

#include <inlay/core/detail/values.hpp>

#include <span>
#include <utility>
#include <vector>

namespace inlay::detail {

/// What a world's plan for a list of types is cached under. A zero key is not cached.
struct PlanKey {
  std::uint64_t key = 0;
  std::size_t place = 0;
};

template <class... Types>
inline constexpr std::uint64_t list_hash = [] {
  std::uint64_t hash = sizeof...(Types) + 1;
  ((hash = mix_hash(hash, type_info<Types>.layout_hash)), ...);
  return hash;
}();

template <class... Types>
INLAY_INLINE PlanKey plan_key() noexcept {
  return {cache_key(&type_anchor<Types...>, list_hash<Types...>),
          list_hash<Types...> % plan_cache_size};
}

/// Spawns all of `born` or, if a constructor throws, none, and then runs observers.
void spawn_parts(Storage& storage, PlanKey key, std::span<const Part> parts,
                 std::span<Entity> born);
std::vector<Entity> spawn_many_parts(Storage& storage, PlanKey key, std::span<const Part> parts,
                                     std::size_t count);
void reserve_for(Storage& storage, PlanKey key, std::span<const Part> parts, std::size_t count);

/// Points the plan at the block that its next spawn joins. False if that spawn cannot be inline.
/// `caller_poisons` is the caller's INLAY_POISONS.
bool fill_spawn_cache(Storage& storage, SpawnPlan& plan, bool caller_poisons);

INLAY_INLINE bool has_spawn_cache(Storage& storage, SpawnPlan& plan, bool caller_poisons) {
  return (plan.cached_epoch == (caller_poisons ? ~storage.spawn_epoch : storage.spawn_epoch) &&
          plan.block == plan.kind->first_with_room) ||
         fill_spawn_cache(storage, plan, caller_poisons);
}

/// Takes a block that has no free slot left out of its kind's search.
void note_block_full(KindRecord& kind, std::uint32_t block) noexcept;

template <class... Types>
constexpr bool check_spawn() noexcept {
  static_assert(are_distinct<Types...>,
                "inlay: an entity has one component of each type, but this list names one twice.");
  return are_distinct<Types...>;
}

/// A part that builds its one value from `value`.
template <class Value>
Part part_of(Value&& value) noexcept {
  using T = std::remove_cvref_t<Value>;
  using Source = std::remove_reference_t<Value>;
  return {&type_info<T>, const_cast<T*>(__builtin_addressof(value)),
          [](void* place, std::size_t, void* source) {
            construct<T>(place, static_cast<Value&&>(*static_cast<Source*>(source)));
          }};
}

/// A part that builds any number of copies of `value`.
template <class T>
Part copies_of(const T& value) noexcept {
  return {&type_info<T>, const_cast<T*>(__builtin_addressof(value)),
          [](void* place, std::size_t count, void* source) {
            // A bitwise value is copied first, so that it can stay in a register.
            const std::conditional_t<is_simple<T>, T, const T&> from(*static_cast<T*>(source));
            T* const to = static_cast<T*>(place);
            if (is_simple<T> && count == 64) {
              for (std::size_t i = 0; i < 64; ++i) construct<T>(to + i, from);
            } else {
              for (std::size_t i = 0; i < count; ++i) construct<T>(to + i, from);
            }
          }};
}

template <class... Values>
INLAY_NOINLINE Entity spawn_slowly(Storage& storage, Values... values) {
  const Part parts[] = {part_of(static_cast<Values&&>(values))..., Part{}};
  Entity born;
  spawn_parts(storage, plan_key<std::remove_cvref_t<Values>...>(), {parts, sizeof...(Values)},
              {&born, 1});
  return born;
}

template <class T>
INLAY_INLINE void place_value(void* values, std::uint32_t slot, T& value) noexcept {
  if constexpr (!is_tag<T>) construct<T>(claim_element<T>(values, slot), static_cast<T&&>(value));
}

/// Loads all that it needs before it stores anything: where a CPU does not guess that a load and an
/// earlier store are unrelated, as in many virtual machines, mixing them is much slower.
template <std::size_t... I, class... Types>
INLAY_INLINE Entity spawn_simple(Storage& storage, std::index_sequence<I...>, Types... values) {
  const PlanKey key = plan_key<Types...>();
  const PlanEntry& entry = storage.plan_cache[key.place];
  SpawnPlan* const plan = entry.plan;
  if (!INLAY_LIKELY(entry.key == key.key && has_spawn_cache(storage, *plan, INLAY_POISONS))) {
    return spawn_slowly<Types...>(storage, static_cast<Types&&>(values)...);
  }
  [[maybe_unused]] const SpawnPlan::Target targets[] = {plan->targets[I]..., {}};
  Word& taken = *plan->taken;
  Word& alive = *plan->alive;
  const Word now_taken = taken | (taken + 1);
  const Word bit = now_taken ^ taken;
  const std::uint32_t slot = lowest_bit(~taken);
  std::uint32_t& generation = plan->generations[slot];
  const Entity born = make_entity(plan->block << 6 | slot, generation + 1);
  ++storage.size;
  storage.restructure(Reach::none);
  taken = now_taken;
  alive |= bit;
  ((*targets[I].present |= bit), ...);
  generation = born.generation();
  (place_value(targets[I].values, slot, values), ...);
  if (!INLAY_LIKELY(now_taken != all_bits)) note_block_full(*plan->kind, plan->block);
  return born;
}

template <class Value, class T = std::remove_cvref_t<Value>>
constexpr bool spawns_inline = is_simple<T> && std::is_trivially_constructible_v<T, Value> &&
                               std::is_trivially_move_constructible_v<T>;

template <class... Values>
INLAY_INLINE Entity spawn_values(Storage& storage, Values&&... values) {
  if constexpr (!check_spawn<std::remove_cvref_t<Values>...>()) {
    return {};
  } else if constexpr (sizeof...(Values) <= most_inline_types && (spawns_inline<Values> && ...)) {
    return spawn_simple(storage, std::index_sequence_for<Values...>{},
                        static_cast<Values&&>(values)...);
  } else {
    return spawn_slowly<Values&&...>(storage, static_cast<Values&&>(values)...);
  }
}

}  // namespace inlay::detail
