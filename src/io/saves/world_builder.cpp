#include "io/internal/world_builder.hpp"

#include <algorithm>
#include <array>

#include "core/internal/changes.hpp"
#include "io/internal/binary_values.hpp"
#include "io/saves/stages.hpp"
#include "reflect/internal/fill.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

/// A Local is a resource too, but of a type of its own.
const TypeInfo& resource_type(const Table& table) noexcept {
  return table.local_owner.empty() ? *table.shape->binding.info : table.column.type();
}

}  // namespace

WorldBuilder::WorldBuilder(std::vector<Table> tables,
                           const std::vector<std::vector<std::uint32_t>>& kinds,
                           const LoadOptions& options, std::pmr::memory_resource* memory)
    : owned_(std::make_unique<World>(WorldOptions{.checks = false, .memory = memory})),
      tables_(std::move(tables)),
      max_slots_(std::min(options.max_slots, most_slots)),
      budget_(options.max_bytes),
      slot_limit_(std::max(std::uint64_t{1} << 20, options.max_bytes / 4096)) {
  add_columns(kinds);
}

WorldBuilder::WorldBuilder(World& world, std::vector<Table> tables,
                           const std::vector<std::vector<std::uint32_t>>& kinds)
    : world_(world),
      tables_(std::move(tables)),
      max_slots_(0),
      budget_(UINT64_MAX),
      slot_limit_(0) {
  add_columns(kinds);
}

void WorldBuilder::add_columns(const std::vector<std::vector<std::uint32_t>>& kinds) {
  for (Table& table : tables_) table.column = ensure_column(world_, table);
  for (const std::vector<std::uint32_t>& members : kinds) {
    std::vector<const TypeInfo*> types;
    types.reserve(members.size());
    for (const std::uint32_t table : members) {
      if (tables_[table].local_owner.empty()) types.push_back(tables_[table].shape->binding.info);
    }
    kinds_.push_back(ensure_kind(world_, types));
  }
}

/// Until `finish`, a link may lack its other end, so it must go without looking for that.
WorldBuilder::~WorldBuilder() {
  if (owned_) discard_links(world_);
}

Result<void> WorldBuilder::reserve(std::uint64_t slots) {
  if (slots <= std::uint64_t{index_at(block_count(world_), 0)}) return {};
  if (slots > max_slots_) {
    return Error("it has at least " + std::to_string(slots) +
                 " slots for entities, and the limit is " + std::to_string(max_slots_) +
                 ". See LoadOptions::max_slots.");
  }
  // A slot's own size is not the file's to choose, and a few bytes may list many dead ones.
  const SlotCost cost = cost_of_slots(world_, static_cast<std::uint32_t>(slots));
  if (!budget_.spend_withheld(cost.entities) || !budget_.spend(1, cost.directories)) {
    return Error(std::string(too_large));
  }
  reserve_slots(world_, static_cast<std::uint32_t>(slots));
  return {};
}

void WorldBuilder::set_block(std::uint32_t block, std::uint32_t kind, Word alive,
                             const std::uint32_t* generations) {
  import_block(world_, block, alive != 0 ? kinds_[kind] : KindView(), alive, generations);
}

Result<void> WorldBuilder::add_entity(Entity entity, std::optional<std::uint64_t> kind) {
  if (kind && *kind >= kinds_.size())
    return Error("there is no kind " + std::to_string(*kind) + '.');
  const KindView shared = entity_block(world_, block_of(entity.index())).kind;
  const KindView own = kind ? kinds_[static_cast<std::size_t>(*kind)] : shared;
  if (shared && own != shared) {
    return Error(to_string(entity) + " has another kind than the others in its block of 64.");
  }
  return add_slots(entity, 1, own ? own : ensure_kind(world_, {}));
}

Result<void> WorldBuilder::add_dead(Entity first, std::uint64_t count) {
  if (count == 0 || count > UINT32_MAX) return Error("a run has 1 to 4294967295 dead slots.");
  slot_limit_ += count;
  return add_slots(first, static_cast<std::uint32_t>(count), {});
}

/// The slots are alive if there is a kind.
Result<void> WorldBuilder::add_slots(Entity first, std::uint32_t count, KindView kind) {
  const std::uint64_t end = std::uint64_t{first.index()} + count;
  if (first.generation() == 0) return Error(to_string(first) + " is no entity's handle.");
  if (end > slot_limit_) {
    return Error(to_string(first) +
                 " is beyond the limit: a file this small cannot list so many slots. "
                 "See LoadOptions::max_bytes.");
  }
  if (Result<void> reserved = reserve(end); !reserved) return reserved;
  for (std::uint32_t index = first.index(); index < end;) {
    const std::uint32_t block = block_of(index);
    std::array<std::uint32_t, 64> generations{};
    const EntityBlock before = entity_block(world_, block);
    std::ranges::copy(before.generations, generations.begin());
    Word alive = before.alive;
    for (; index < end && block_of(index) == block; ++index) {
      if (std::exchange(generations[slot_of(index)], first.generation()) != 0) {
        return Error("the slot " + std::to_string(index) + " is listed twice.");
      }
      if (kind) alive |= bit_at(index);
    }
    import_block(world_, block, kind ? kind : before.kind, alive, generations.data());
  }
  return {};
}

Outcome WorldBuilder::prepare(const Table& table, std::uint32_t block, Word slots) {
  if (Outcome problem = why_unloadable(table)) return problem;
  if (is_queue(table.key.role) || !table.local_owner.empty())
    return Problem{"no entity can have " + table.name + '.'};
  const std::uint64_t bytes = table.column.memory_to_add(block, slots);
  return budget_.spend(1, bytes) ? Outcome() : Problem{std::string(too_large)};
}

void WorldBuilder::add_defaults(const Table& table, std::uint32_t block, Word slots) {
  const Part part{&table.column.type(), const_cast<Shape*>(table.shape),
                  [](void* place, std::size_t count, void* source) {
                    const Shape& shape = *static_cast<const Shape*>(source);
                    for (std::size_t i = 0; i < count; ++i) {
                      build_default(shape, static_cast<char*>(place) + i * shape.bytes);
                    }
                  }};
  import_values(world_, block, slots, part);
}

Outcome WorldBuilder::check_place(const Table& table, Entity entity) {
  if (entity) {
    if (!world_.alive(entity)) return Problem{to_string(entity) + " is not among the entities."};
    if (table.column.contains(entity)) return Problem{table.name + " is given twice."};
    return prepare(table, block_of(entity.index()), bit_at(entity.index()));
  }
  if (table.shape == nullptr || table.key.role == StorageRole::links) {
    return Problem{table.name + " cannot be a resource."};
  }
  if (table.column.resource() != nullptr) return Problem{table.name + " is given twice."};
  if (Outcome problem = why_unloadable(table)) return problem;
  return budget_.spend(1, table.shape->bytes) ? Outcome() : Problem{std::string(too_large)};
}

Result<void*> WorldBuilder::add_value(std::size_t table, Entity entity) {
  const Table& own = tables_[table];
  const std::uint32_t index = entity.index();
  if (!entity) return Error("null is not among the entities.");
  if (const Outcome problem = check_place(own, entity)) return Error(problem->what);
  if (needs_draft(table)) return Error(own.subject->name() + " has no default constructor.");
  add_defaults(own, block_of(index), bit_at(index));
  return own.column.value(index);
}

Result<void*> WorldBuilder::add_resource(std::size_t table) {
  const Table& own = tables_[table];
  if (const Outcome problem = check_place(own, {})) return Error(problem->what);
  if (needs_draft(table)) return Error(own.subject->name() + " has no default constructor.");
  auto build = [&](void* place) { build_default(*own.shape, place); };
  return put_resource(world_, part_calling(resource_type(own), build), "load");
}

void WorldBuilder::add_moved(const Table& table, Entity entity, const Draft& draft) {
  auto move = [&](void* place) { draft.move_to(place); };
  if (entity) {
    const std::uint32_t index = entity.index();
    import_values(world_, block_of(index), bit_at(index), part_calling(table.column.type(), move));
  } else {
    put_resource(world_, part_calling(resource_type(table), move), "load");
  }
}

Problem problem_in(const Table& table, Entity entity, const Problem& problem) {
  return {problem.text((entity ? "entity " + to_string(entity) + ": " : "") + table.name)};
}

Outcome WorldBuilder::decode_drafted(std::size_t table, Entity entity, ByteReader& in) {
  const Outcome problem = add_drafted(table, entity, [&](void* place, ZeroFilled* parts) {
    return read_value(*tables_[table].shape, place, in, budget_, parts);
  });
  return problem ? problem_in(tables_[table], entity, *problem) : Outcome();
}

Outcome WorldBuilder::decode_resource(std::size_t table, ByteReader& in) {
  if (needs_draft(table)) return decode_drafted(table, {}, in);
  const Result<void*> place = add_resource(table);
  const Outcome problem = place ? read_value(*tables_[table].shape, *place, in, budget_)
                                : Problem{place.error().what()};
  return problem ? problem_in(tables_[table], {}, *problem) : Outcome();
}

Outcome WorldBuilder::decode_block(std::size_t table, std::uint32_t block, Word slots,
                                   ByteReader& in) {
  const Table& own = tables_[table];
  if (slots == 0 || (slots & ~entity_block(world_, block).alive) != 0) {
    return problem_in(own, {}, {"an entity that is not alive has a value."});
  }
  const Facts* const facts = own.shape != nullptr ? &facts_of(*own.shape) : nullptr;
  if (facts != nullptr && !in.has_room_for(count_bits(slots), facts->packed)) return {};
  if (needs_draft(table)) {
    for (const std::uint32_t slot : SetBits(slots)) {
      const Entity entity = entity_at(world_, index_at(block, slot));
      if (Outcome problem = decode_drafted(table, entity, in)) return problem;
    }
    return {};
  }
  if (const Outcome problem = prepare(own, block, slots)) return problem_in(own, {}, *problem);

  const TypeInfo& type = own.column.type();
  if (facts != nullptr && facts->plain && type.bitwise && !type.tag &&
      is_dense(*facts, type.size)) {
    std::pair source(own.shape, &in);
    import_values(world_, block, slots,
                  {&type, &source, [](void* place, std::size_t count, void* self) {
                     const auto [shape, bytes] = *static_cast<decltype(source)*>(self);
                     decode_plain(*shape, place, count, *bytes);
                   }});
    return {};
  }
  add_defaults(own, block, slots);
  for (const std::uint32_t slot : SetBits(facts != nullptr && facts->packed != 0 ? slots : 0)) {
    const std::uint32_t index = index_at(block, slot);
    if (const Outcome problem = read_value(*own.shape, own.column.value(index), in, budget_)) {
      return problem_in(own, entity_at(world_, index), *problem);
    }
  }
  return {};
}

Result<void> WorldBuilder::copy_slots(const World& from, const Contents& contents,
                                      const SlotSelection& only) {
  const std::uint64_t count = only.empty() ? contents.blocks : only.size();
  if (Result<void> reserved = reserve(count * slots_per_block); !reserved) return reserved;
  for (std::uint32_t i = 0; i < count; ++i) {
    const EntityBlock block = entity_block(from, only.empty() ? i : only[i].block);
    const Word alive = only.empty() ? block.alive : only[i].slots;
    set_block(i, alive != 0 ? contents.kind_of(from, block.number) : 0, alive,
              block.generations.data());
  }
  return {};
}

Outcome WorldBuilder::copy_block(std::size_t table, std::uint32_t block, const Table& from,
                                 SelectedSlots source) {
  const Table& own = tables_[table];
  Word slots = from.column.present(source.block) & source.slots;
  for (const std::uint32_t slot : SetBits(needs_draft(table) ? std::exchange(slots, 0) : 0)) {
    const ValueRef original{from.shape, from.column.value(index_at(source.block, slot))};
    const auto copy = [&](void* place, ZeroFilled* parts) {
      return copy_fields(*own.shape, place, original, &budget_, parts);
    };
    const Entity entity = entity_at(world_, index_at(block, slot));
    if (const Outcome problem = add_drafted(table, entity, copy))
      return problem_in(own, entity, *problem);
  }
  if (slots == 0) return {};
  if (const Outcome problem = prepare(own, block, slots)) return problem_in(own, {}, *problem);
  const bool is_plain = own.shape != nullptr && from.shape != nullptr &&
                        facts_of(*own.shape).plain && facts_of(*from.shape).plain;
  if (is_plain && own.column.type().bitwise && is_dense(own.shape->facts, own.shape->bytes)) {
    // Every byte is written below, so nothing needs to be constructed.
    import_values(world_, block, slots,
                  {&own.column.type(), this, [](void*, std::size_t, void*) {}});
  } else {
    add_defaults(own, block, slots);
  }
  // The fast path copies a run of neighbouring slots at a time.
  const bool in_runs = is_plain_array(own.shape, own.column, block) &&
                       is_plain_array(from.shape, from.column, source.block);
  while (slots != 0 && own.shape != nullptr && facts_of(*own.shape).packed != 0) {
    const std::uint32_t first = lowest_bit(slots);
    void* const place = own.column.value(index_at(block, first));
    const ValueRef original{from.shape, from.column.value(index_at(source.block, first))};
    if (is_plain) {
      copy_plain(*own.shape, place, original,
                 in_runs ? static_cast<std::size_t>(std::countr_one(slots >> first)) : 1);
    } else if (const Outcome problem = copy_fields(*own.shape, place, original, &budget_)) {
      return problem_in(own, entity_at(world_, index_at(block, first)), *problem);
    }
    slots &= in_runs ? slots + bit_at(first) : slots - 1;
  }
  return {};
}

Result<std::unique_ptr<World>> WorldBuilder::finish(const BlockGaps& closed) {
  if (!closed.empty()) {
    const Function<void(Entity&)> move([&](Entity& entity) { entity = closed.to_compact(entity); });
    const Result<void> moved = catching([&] {
      for (const Table& table : tables_) {
        if (table.shape == nullptr || !facts_of(*table.shape).has_entities) continue;
        for (const Entity holder : table.column.entities()) {
          change_entities(*table.shape, table.column.value(holder.index()), move);
        }
      }
    });
    if (!moved) return moved.error();
  }
  if (const Result<void> rebuilt = rebuild_derived_data(world_, tables_); !rebuilt)
    return rebuilt.error();
  return std::move(owned_);
}

std::vector<std::pair<Entity, std::uint32_t>> dead_runs(const World& world, const BlockGaps& gaps) {
  std::vector<std::pair<Entity, std::uint32_t>> runs;
  for (std::uint32_t block = 0, end = used_blocks(world); block < end; ++block) {
    for (const std::uint32_t slot : SetBits(~entity_block(world, block).alive)) {
      const Entity last = gaps.to_saved(entity_at(world, index_at(block, slot)));
      if (last.generation() == 0) continue;
      if (runs.empty() || runs.back().second == longest_dead_run ||
          runs.back().first.bits() + runs.back().second != last.bits()) {
        runs.emplace_back(last, 0);
      }
      ++runs.back().second;
    }
  }
  for (const BlockGaps::Gap& gap : gaps.list())
    runs.emplace_back(gap.first_handle(), gap.count * slots_per_block);
  if (!gaps.empty()) std::ranges::sort(runs);
  return runs;
}

Outcome why_unloadable(const Table& table) {
  const Outcome problem = table.shape != nullptr ? why_unbuildable(*table.shape) : Outcome();
  if (!problem) return {};
  return Problem{table.subject->name() + problem->path + " cannot be loaded: " + problem->what};
}

}  // namespace inlay::detail
