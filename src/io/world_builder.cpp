#include "io/world_builder.hpp"

#include <algorithm>
#include <array>

#include "core/attempt.hpp"
#include "core/state.hpp"
#include "io/binary_values.hpp"
#include "io/mend.hpp"

namespace inlay::detail {

WorldBuilder::WorldBuilder(std::vector<Table> tables,
                           const std::vector<std::vector<std::uint32_t>>& kinds,
                           const LoadOptions& options)
    : tables_(std::move(tables)),
      max_slots_(std::min(options.max_slots, most_pages << 12)),
      budget_(options.max_bytes),
      vouched_(std::max(std::uint64_t{1} << 20, options.max_bytes >> 12)) {
  for (Table& table : tables_) table.column = &ensure_column(storage(), table);
  for (const std::vector<std::uint32_t>& members : kinds) {
    std::vector<const TypeInfo*> types;
    types.reserve(members.size());
    for (const std::uint32_t table : members) types.push_back(tables_[table].shape->info);
    kinds_.push_back(&ensure_kind(storage(), types));
  }
}

/// Until `finish`, a link may lack its other end, so it must go without looking for that.
WorldBuilder::~WorldBuilder() {
  if (!owned_) return;
  for (ColumnHead* column : all_columns(storage())) {
    if (type_of(*column).on_leave == nullptr) continue;
    blocks_of(*column).each([&](std::uint32_t block) {
      for (const std::uint32_t slot : SetBits(presence(*column, block))) {
        discard_value(storage(), storage().entity_at(block << 6 | slot), *column);
      }
    });
  }
}

Result<void> WorldBuilder::reserve(std::uint64_t slots) {
  if (slots <= storage().slots) return {};
  if (slots > max_slots_) {
    return Error("it has at least " + std::to_string(slots) +
                 " slots for entities, and the limit is " + std::to_string(max_slots_) +
                 ". See LoadOptions::max_slots.");
  }
  const auto pages = static_cast<std::size_t>((slots + 4095) >> 12);
  const std::uint64_t new_pages = pages - (storage().slots >> 12);
  // A slot's own size is not the file's to choose, and a few bytes may list many dead ones.
  constexpr std::size_t page_bytes =
      4096 * sizeof(std::uint32_t) + 64 * sizeof(Block) + sizeof(Ledger);
  if (!budget_.spend_withheld(new_pages * page_bytes) ||
      !budget_.spend(new_pages, 32 * tables_.size() + 16 * kinds_.size())) {
    return Error(std::string(too_large));
  }
  state_of(storage()).grow_to(pages);
  return {};
}

void WorldBuilder::set_block(std::uint32_t block, std::uint32_t kind, Word alive,
                             const std::uint32_t* generations) {
  import_block(storage(), block, alive != 0 ? kinds_[kind] : nullptr, alive, generations);
}

Result<void> WorldBuilder::add_entity(Entity entity, std::optional<std::uint64_t> kind) {
  if (kind && *kind >= kinds_.size())
    return Error("there is no kind " + std::to_string(*kind) + '.');
  KindRecord* const shared =
      entity.index() < storage().slots ? storage().blocks[block_of(entity.index())].kind : nullptr;
  KindRecord* const own = kind ? kinds_[static_cast<std::size_t>(*kind)] : shared;
  if (shared != nullptr && own != shared) {
    return Error(to_string(entity) + " has another kind than the others in its block of 64.");
  }
  return claim(entity, 1, own != nullptr ? own : &ensure_kind(storage(), {}));
}

Result<void> WorldBuilder::add_dead(Entity first, std::uint64_t count) {
  if (count == 0 || count > UINT32_MAX) return Error("a run has 1 to 4294967295 dead slots.");
  vouched_ += count;
  return claim(first, static_cast<std::uint32_t>(count), nullptr);
}

/// The slots are alive if there is a kind.
Result<void> WorldBuilder::claim(Entity first, std::uint32_t count, KindRecord* kind) {
  const std::uint64_t end = std::uint64_t{first.index()} + count;
  if (first.generation() == 0) return Error(to_string(first) + " is no entity's handle.");
  if (end > vouched_) {
    return Error(to_string(first) +
                 " is beyond the limit: a file this small cannot list so many slots. "
                 "See LoadOptions::max_bytes.");
  }
  if (Result<void> reserved = reserve(end); !reserved) return reserved;
  for (std::uint32_t index = first.index(); index < end;) {
    const std::uint32_t block = block_of(index);
    std::array<std::uint32_t, 64> generations{};
    std::copy_n(storage().generations + (block << 6), 64, generations.begin());
    Word alive = storage().alive[block];
    for (; index < end && block_of(index) == block; ++index) {
      if (std::exchange(generations[index & 63], first.generation()) != 0) {
        return Error("the slot " + std::to_string(index) + " is listed twice.");
      }
      if (kind != nullptr) alive |= bit_at(index);
    }
    import_block(storage(), block, kind != nullptr ? kind : storage().blocks[block].kind, alive,
                 generations.data());
  }
  return {};
}

std::string WorldBuilder::prepare(const Table& table, std::uint32_t block, Word slots) {
  if (std::string problem = why_unloadable(table); !problem.empty()) return problem;
  if (is_queue(table.key.keeping)) return "no entity can have " + table.name + '.';
  const TypeInfo& type = type_of(*table.column);
  std::uint64_t bytes = type.indirect ? std::uint64_t{count_bits(slots)} * (type.size + 16) : 0;
  if (!type.indirect && !blocks_of(*table.column).contains(block)) bytes += 64 * type.size;
  if (table.column->pages[block >> 6]->column == nullptr) bytes += sizeof(Page);
  return budget_.spend(1, bytes) ? std::string() : std::string(too_large);
}

void WorldBuilder::add_defaults(const Table& table, std::uint32_t block, Word slots) {
  const Part part{&type_of(*table.column), const_cast<Shape*>(table.shape),
                  [](void* place, std::size_t count, void* source) {
                    const Shape& shape = *static_cast<const Shape*>(source);
                    for (std::size_t i = 0; i < count; ++i) {
                      build_default(shape, static_cast<char*>(place) + i * shape.bytes);
                    }
                  }};
  import_values(storage(), block, slots, part);
}

Result<void*> WorldBuilder::add_value(std::size_t table, Entity entity) {
  const Table& own = tables_[table];
  const std::uint32_t index = entity.index();
  if (!storage().is_alive(entity)) return Error(to_string(entity) + " is not among the entities.");
  if (has_value(*own.column, index)) return Error(own.name + " is given twice.");
  const std::string problem = prepare(own, block_of(index), bit_at(index));
  if (!problem.empty()) return Error(problem);
  add_defaults(own, block_of(index), bit_at(index));
  return erased_value(*own.column, index);
}

Result<void*> WorldBuilder::add_resource(std::size_t table) {
  const Table& own = tables_[table];
  if (own.shape == nullptr || own.key.keeping == Keeping::links) {
    return Error(own.name + " cannot be a resource.");
  }
  if (own.column->resource != nullptr) return Error(own.name + " is given twice.");
  if (const std::string problem = why_unloadable(own); !problem.empty()) return Error(problem);
  if (!budget_.spend(1, own.shape->bytes)) return Error(std::string(too_large));
  auto build = [&](void* place) { build_default(*own.shape, place); };
  return put_resource(storage(), part_calling(*own.shape->info, build), "load");
}

bool WorldBuilder::decode_block(std::size_t table, std::uint32_t block, Word slots,
                                ByteReader& in) {
  const Table& own = tables_[table];
  if (block >= storage().slots >> 6 || slots == 0 || (slots & ~storage().alive[block]) != 0) {
    return in.refuse("an entity that is not alive has a value.");
  }
  const Facts* const facts = own.shape != nullptr ? &facts_of(*own.shape) : nullptr;
  if (facts != nullptr && !in.has_room_for(count_bits(slots), facts->packed)) return false;
  if (const std::string problem = prepare(own, block, slots); !problem.empty()) {
    return in.refuse(problem);
  }

  const TypeInfo& type = type_of(*own.column);
  if (facts != nullptr && facts->plain && type.bitwise && !type.tag &&
      is_dense(*facts, type.size)) {
    std::pair source(own.shape, &in);
    import_values(storage(), block, slots,
                  {&type, &source, [](void* place, std::size_t count, void* self) {
                     const auto [shape, bytes] = *static_cast<decltype(source)*>(self);
                     decode_plain(*shape, place, count, *bytes);
                   }});
    return in.ok();
  }
  add_defaults(own, block, slots);
  for (const std::uint32_t slot : SetBits(facts != nullptr && facts->packed != 0 ? slots : 0)) {
    if (!decode_value(*own.shape, erased_value(*own.column, block << 6 | slot), in, budget_)) break;
  }
  return in.ok();
}

Result<std::unique_ptr<World>> WorldBuilder::finish(const BlockGaps& closed) {
  if (!closed.empty()) {
    const Function<void(Entity&)> move([&](Entity& entity) { entity = closed.to_compact(entity); });
    const Result<void> moved = catching([&] {
      for (const Table& table : tables_) {
        if (table.shape == nullptr || !facts_of(*table.shape).has_entities) continue;
        for (const Entity holder : holders_of(storage(), *table.column)) {
          change_entities(*table.shape, erased_value(*table.column, holder.index()), move);
        }
      }
    });
    if (!moved) return moved.error();
  }
  if (const Result<void> mended = mend(world_, tables_); !mended) return mended.error();
  return std::move(owned_);
}

std::vector<std::pair<Entity, std::uint32_t>> dead_runs(const Storage& storage,
                                                        const BlockGaps& gaps) {
  std::vector<std::pair<Entity, std::uint32_t>> runs;
  for (std::uint32_t block = 0, end = used_blocks(storage); block < end; ++block) {
    for (const std::uint32_t slot : SetBits(~storage.alive[block])) {
      const Entity last = gaps.to_saved(storage.entity_at(block << 6 | slot));
      if (last.generation() == 0) continue;
      if (runs.empty() || runs.back().second == longest_dead_run ||
          runs.back().first.bits() + runs.back().second != last.bits()) {
        runs.emplace_back(last, 0);
      }
      ++runs.back().second;
    }
  }
  for (const BlockGaps::Gap& gap : gaps.list())
    runs.emplace_back(gap.first_handle(), gap.count << 6);
  if (!gaps.empty()) std::ranges::sort(runs);
  return runs;
}

std::string why_unloadable(const Table& table) {
  if (table.shape == nullptr || has_default(*table.shape)) return {};
  return table.subject->name() + " cannot be loaded, because it has no default constructor.";
}

}  // namespace inlay::detail
