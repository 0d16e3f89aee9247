// The slow path of a spawn, which takes any types, and the cache that feeds the inline one.

#include <algorithm>

#include "core/messages.hpp"
#include "core/placement.hpp"

namespace inlay::detail {
namespace {

/// The plan for a list of types, made if need be.
Plan& find_plan(State& state, std::span<const Part> parts) {
  std::vector<ColumnHead*>& columns = state.plan_scratch;
  columns.clear();
  std::uint64_t hash = 0;
  for (const Part& part : parts) {
    columns.push_back(&column_for(state, *part.type));
    hash = mix_hash(hash, part.type->layout_hash);
  }
  for (auto [at, end] = state.plans.equal_range(hash); at != end; ++at) {
    if (at->second.columns == columns) return at->second;
  }
  for (const ColumnHead* column : columns) {
    if (std::ranges::count(columns, column) == 1) continue;
    fail("spawn: an entity has one component of each type, but this list names " +
         std::string(column_of(*column).type.name) + " twice.");
  }
  Plan plan;
  plan.columns = columns;
  plan.kind = &kind_of(state, columns);
  return state.plans.emplace(hash, std::move(plan))->second;
}

/// As find_plan, through the cache if the caller knows its types at compile time.
INLAY_INLINE Plan& plan_for(State& state, PlanKey key, std::span<const Part> parts) {
  if (key.key == 0) return find_plan(state, parts);
  PlanEntry& entry = state.plan_cache[key.place];
  if (entry.key != key.key) entry = {key.key, &find_plan(state, parts)};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    Column& column = column_of(*entry.plan->columns[i]);
    if (!column.type.has_code_of(*parts[i].type)) refresh_code(state, column, *parts[i].type);
  }
  return static_cast<Plan&>(*entry.plan);
}

INLAY_INLINE void mark_alive(State& state, Claim claim, std::size_t count) noexcept {
  state.alive[claim.block] |= claim.slots;
  state.entity_versions[claim.block >> 6].dirty[claim.block & 63] = true;
  state.size += count;
  state.restructure(Reach::none);
}

void release_claim(State& state, Claim claim) noexcept {
  state.blocks[claim.block].taken &= ~claim.slots;
  reclassify_block(state, claim.block);
  state.defer_cleanup(claim.block);
}

/// Spawns any number of entities, all or nothing. `build` takes slots and constructs the values,
/// which may throw. `commit` then makes them present and the entities alive. Without a commit, the
/// destructor undoes it all. A constructor may itself spawn, so the lists are stacks in the State,
/// of which this uses the top.
class SpawnBatch {
 public:
  SpawnBatch(State& state, Plan& plan, std::span<const Part> parts) noexcept
      : state_(state),
        deferral_(state),
        plan_(plan),
        parts_(parts),
        first_claim_(state.claims.size()),
        first_detached_(state.detached_values.size()) {}

  SpawnBatch(const SpawnBatch&) = delete;
  SpawnBatch& operator=(const SpawnBatch&) = delete;

  ~SpawnBatch() {
    if (!committed_) roll_back();
    state_.claims.resize(first_claim_);
    state_.detached_values.resize(first_detached_);
  }

  void build(std::size_t count) {
    while (count > 0) {
      make_room(state_.claims, 1);
      const Claim claim = state_.claims.emplace_back(claim_slots(state_, plan_, count));
      count -= count_bits(claim.slots);
      for (std::size_t i = 0; i < parts_.size(); ++i) build_part(claim, i);
    }
    // Last, because a constructor may have added values of its own to these segments.
    for (const Claim& claim : claims()) {
      for (ColumnHead* head : plan_.columns) {
        column_of(*head).make_room_for(claim.block, count_bits(claim.slots));
      }
    }
  }

  void commit(Entity* born) noexcept {
    const DetachedValue* next = state_.detached_values.data() + first_detached_;
    for (const auto [block, slots] : claims()) {
      for (ColumnHead* head : plan_.columns) {
        Column& column = column_of(*head);
        if (column.is_plain_block(block)) {
          column.insert_in_array(block, slots);
        } else {
          for (const std::uint32_t slot : SetBits(slots)) {
            column.insert(block << 6 | slot, (next++)->place.address);
          }
        }
      }
      born = give_handles(block, slots, born);
    }
    committed_ = true;
  }

 private:
  [[nodiscard]] std::span<const Claim> claims() const noexcept {
    return std::span(state_.claims).subspan(first_claim_);
  }

  void build_part(Claim claim, std::size_t position) {
    Column& column = column_of(*plan_.columns[position]);
    const Part& part = parts_[position];
    column.open_segment(claim.block, SegmentForm::array);
    if (column.type.tag) {
      column.build(claim.block << 6, part);
    } else if (column.is_plain_block(claim.block)) {
      column.build_runs(claim.block, claim.slots, part);
    } else {
      for (const std::uint32_t slot : SetBits(claim.slots)) {
        // The entry comes first: the constructor may use the stack above it.
        const std::size_t entry = state_.detached_values.size();
        state_.detached_values.emplace_back();
        const Place place = column.build(claim.block << 6 | slot, part);
        state_.detached_values[entry] = {&column, place};
      }
    }
  }

  Entity* give_handles(std::uint32_t block, Word slots, Entity* born) noexcept {
    std::uint32_t* const generations = state_.generations + (block << 6);
    if (slots == all_bits) {
      // Two passes over a local copy, so that both vectorise.
      std::uint32_t next[64];
      for (std::uint32_t slot = 0; slot < 64; ++slot) next[slot] = ++generations[slot];
      for (std::uint32_t slot = 0; slot < 64; ++slot) {
        born[slot] = make_entity((block << 6) + slot, next[slot]);
      }
    } else {
      Entity* to = born;
      for (const std::uint32_t slot : SetBits(slots)) {
        *to++ = make_entity(block << 6 | slot, ++generations[slot]);
      }
    }
    mark_alive(state_, {block, slots}, count_bits(slots));
    return born + count_bits(slots);
  }

  void roll_back() noexcept {
    for (std::size_t i = state_.detached_values.size(); i > first_detached_; --i) {
      const DetachedValue built = state_.detached_values[i - 1];
      if (built.column != nullptr) built.column->dispose(built.place);
    }
    for (const Claim claim : claims()) release_claim(state_, claim);
  }

  State& state_;
  DeferralScope deferral_;
  Plan& plan_;
  std::span<const Part> parts_;
  std::size_t first_claim_;
  std::size_t first_detached_;
  bool committed_ = false;
};

/// Points the plan at a block in which its segments are open.
INLAY_INLINE void point_at(State& state, Plan& plan, std::uint32_t block) noexcept {
  SpawnPlan::Target* target = plan.targets;
  for (const ColumnHead* column : plan.columns) {
    Page& page = *column->pages[block >> 6];
    *target++ = {&page.present[block & 63], page.values[block & 63]};
    page.versions.dirty[block & 63] = true;
  }
  state.entity_versions[block >> 6].dirty[block & 63] = true;
  plan.block = block;
  plan.taken = &state.blocks[block].taken;
  plan.alive = &state.alive[block];
  plan.generations = &state.generations[block << 6];
}

/// Points the plan at the block that its next spawn joins. False if a direct type is pooled there,
/// as a transient one may be.
bool cache_block(State& state, Plan& plan) {
  std::uint32_t block = plan.kind->first_with_room;
  const bool fresh = block == no_block;
  if (fresh) block = first_empty_block(state);

  plan.cached_epoch = plan.block_epoch = 0;
  plan.only_sets_bits = true;
  OnExit close_segments([&] { state.defer_cleanup(block), state.flush_deferred_if_due(); });
  for (ColumnHead* head : plan.columns) {
    Column& column = column_of(*head);
    const Page& page = column.open_segment(block, SegmentForm::array);
    if (has_bit(page.pooled, block) != column.type.indirect) return false;
    if (column.type.indirect || column.is_indexed()) plan.only_sets_bits = false;
  }
  if (fresh) give_block(state, plan, block);
  close_segments.cancel();
  point_at(state, plan, block);
  plan.block_epoch = state.spawn_epoch;
  return true;
}

bool has_arrays(const Plan& plan, std::uint32_t block) noexcept {
  Word arrays = all_bits;
  for (const ColumnHead* column : plan.columns) {
    const Page& page = *column->pages[block >> 6];
    arrays &= page.open & ~page.pooled;
  }
  return has_bit(arrays, block);
}

INLAY_INLINE bool has_cached_block(State& state, Plan& plan) {
  return (plan.block_epoch == state.spawn_epoch && plan.block == plan.kind->first_with_room) ||
         (plan.columns.size() <= most_inline_types && cache_block(state, plan));
}

/// What a SpawnBatch does, for one entity whose plan has cached its block.
INLAY_INLINE Entity spawn_one(State& state, Plan& plan, std::span<const Part> parts) {
  const DeferralScope deferral(state);
  const auto column = [&](std::size_t i) -> Column& { return column_of(*plan.columns[i]); };
  const std::uint32_t block = plan.block;
  const Word taken = *plan.taken;
  const std::uint32_t index = index_at(block, lowest_bit(~taken));
  // Now, because a constructor may spawn, and so point the plan elsewhere. An indirect type's is
  // replaced as it is built.
  void* places[most_inline_types];
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Column& own = column(i);
    places[i] =
        own.type.indirect ? nullptr : own.value_in(plan.targets[i].values, 0, slot_of(index));
  }
  const Claim claim{block, bit_at(index)};
  if ((*plan.taken = taken | claim.slots) == all_bits) note_block_full(*plan.kind, block);

  std::size_t built = 0;
  OnExit roll_back([&] {
    while (built-- > 0) {
      column(built).dispose({places[built], column(built).allowed(SegmentForm::array)});
    }
    release_claim(state, claim);
  });
  for (; built < parts.size(); ++built) {
    const Part& part = parts[built];
    if (places[built] == nullptr) {
      places[built] = column(built).build(index, part).address;
      continue;
    }
    if (state.poisons) unpoison(places[built], part.type->size);
    if (part.build != nullptr) part.build(places[built], 1, part.source);
  }
  if (INLAY_LIKELY(plan.only_sets_bits && plan.block_epoch == state.spawn_epoch &&
                   plan.block == block)) {
    for (std::size_t i = 0; i < parts.size(); ++i) *plan.targets[i].present |= claim.slots;
  } else {
    for (std::size_t i = 0; i < parts.size(); ++i) column(i).make_room_for(block, 1);
    for (std::size_t i = 0; i < parts.size(); ++i) column(i).insert(index, places[i]);
  }
  roll_back.cancel();
  mark_alive(state, claim, 1);
  return make_entity(index, ++state.generations[index]);
}

void require_room(const State& state, std::size_t count, const char* call) {
  constexpr std::size_t most_entities = std::size_t{most_pages} << 12;
  if (count <= most_entities - state.size) return;
  fail(std::string(call) + ": " + std::to_string(count) +
       " more entities do not fit. A world holds at most " + std::to_string(most_entities) + ".");
}

}  // namespace

bool fill_spawn_cache(Storage& storage, SpawnPlan& plan, bool caller_poisons) {
  State& state = state_of(storage);
  auto& whole = static_cast<Plan&>(plan);
  // Filling the gaps that deaths have left, a plan moves to another block at nearly every spawn.
  const std::uint32_t block = plan.kind->first_with_room;
  if (plan.cached_epoch == (caller_poisons ? ~state.spawn_epoch : state.spawn_epoch) &&
      block != no_block && has_arrays(whole, block)) {
    point_at(state, whole, block);
    return true;
  }
  if (state.locked || !state.observers.on_spawn.empty() || caller_poisons != state.poisons)
    return false;
  for (const ColumnHead* column : plan.columns) {
    if (!column_of(*column).observers.on_add.empty()) return false;
  }
  if (!has_cached_block(state, whole) || !whole.only_sets_bits) return false;
  plan.cached_epoch = state.poisons ? ~state.spawn_epoch : state.spawn_epoch;
  return true;
}

void spawn_parts(Storage& storage, PlanKey key, std::span<const Part> parts,
                 std::span<Entity> born) {
  State& state = state_of(storage);
  if (state.locked) fail_locked(state, "spawn");
  Plan& plan = plan_for(state, key, parts);
  if (born.size() == 1 && has_cached_block(state, plan)) {
    born[0] = spawn_one(state, plan, parts);
  } else {
    SpawnBatch batch(state, plan, parts);
    batch.build(born.size());
    batch.commit(born.data());
  }
  if (!state.observers.all.empty()) announce_spawns(state, plan.columns, born);
}

Entity spawn_unannounced(World& world, KindView kind) {
  Plan plan;
  plan.kind = kind.record();
  Entity born;
  SpawnBatch batch(state_of(world), plan, {});
  batch.build(1);
  batch.commit(&born);
  return born;
}

void spawn_unannounced(World& world, KindView kind, std::size_t count, std::vector<Entity>& born) {
  require_room(state_of(world), count, "unpack");
  Plan plan;
  plan.kind = kind.record();
  SpawnBatch batch(state_of(world), plan, {});
  batch.build(count);
  born.resize(born.size() + count);
  batch.commit(born.data() + born.size() - count);
}

void announce_spawned(World& world, std::span<const Entity> born) {
  State& state = state_of(world);
  if (state.observers.all.empty()) return;
  // Listed first, because what an observer adds is announced as it is added.
  std::vector<std::vector<ColumnHead*>> columns;
  columns.reserve(born.size());
  for (const Entity entity : born) columns.push_back(columns_on(state, entity));
  FirstFailure failure;
  for (std::size_t i = 0; i < born.size(); ++i) {
    failure.attempt([&] { announce_spawns(state, columns[i], born.subspan(i, 1)); });
  }
  failure.rethrow();
}

std::vector<Entity> spawn_many_parts(Storage& storage, PlanKey key, std::span<const Part> parts,
                                     std::size_t count) {
  State& state = state_of(storage);
  require_unlocked(state, "spawn_many");
  require_room(state, count, "spawn_many");
  std::vector<Entity> born(count);
  state.grow_to((state.size + count + 4095) >> 12);
  spawn_parts(storage, key, parts, born);
  return born;
}

void reserve_for(Storage& storage, PlanKey key, std::span<const Part> parts, std::size_t count) {
  State& state = state_of(storage);
  require_unlocked(state, "reserve");
  require_room(state, count, "reserve");
  Plan& plan = plan_for(state, key, parts);
  plan.reserved_blocks = std::max(plan.reserved_blocks, (count + 63) / 64);
  allocate_reserved(state);
}

}  // namespace inlay::detail
