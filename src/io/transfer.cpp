#include "io/transfer.hpp"

#include <inlay/relation/hierarchy.hpp>

#include "core/messages.hpp"
#include "io/binary_values.hpp"

namespace inlay::detail {
namespace {

Result<void> outcome(const Table& table, const std::string& problem) {
  if (problem.empty()) return {};
  return Error(table.name + ": " + problem);
}

/// Leaves out the links whose targets the builder does not have.
Result<void> copy_inner_links(const Storage& storage, const Table& from, WorldBuilder& to,
                              std::size_t table) {
  for (const Entity source : holders_of(storage, *from.column)) {
    if (!to.world().alive(source)) continue;
    std::vector<LinkView> links = links_of(*from.subject, storage, source);
    std::erase_if(links, [&](const LinkView& link) { return !to.world().alive(*link.target); });
    if (links.empty()) continue;
    std::string bytes;
    if (from.subject->relation->to_many) put_count(bytes, links.size());
    // A link starts with its target.
    for (const LinkView& link : links) encode_value(link_shape(*from.subject), link.target, bytes);
    ByteReader in(bytes);
    to.decode_block(table, block_of(source.index()), bit_at(source.index()), in);
    if (!in.ok()) return outcome(from, in.problem());
  }
  return {};
}

bool is_hierarchy(const Table& table) noexcept {
  const TypeInfo& type = type_of(*table.column);
  return same_type(type, type_info<Child>) || same_type(type, type_info<Siblings>);
}

}  // namespace

Result<void> copy_slots(const Storage& from, const Contents& contents, const SlotMask& mask,
                        WorldBuilder& to) {
  if (Result<void> reserved = to.reserve(std::uint64_t{contents.blocks} << 6); !reserved) {
    return reserved;
  }
  for (std::uint32_t block = 0; block < contents.blocks; ++block) {
    const Word alive = from.alive[block] & (mask.empty() ? all_bits : mask[block]);
    to.set_block(block, alive != 0 ? contents.kind_of(from, block) : 0, alive,
                 from.generations + (block << 6));
  }
  return {};
}

Result<void> copy_values(const Table& from, WorldBuilder& to, std::size_t table) {
  std::string bytes;
  std::string problem;
  blocks_of(*from.column).each([&](std::uint32_t block) {
    const Word present = presence(*from.column, block);
    const Word slots = present != 0 ? present & to.storage().alive[block] : 0;
    if (slots == 0 || !problem.empty()) return;
    bytes.clear();
    if (from.shape != nullptr)
      problem = encode_block(*from.shape, *from.column, block, slots, bytes);
    ByteReader in(bytes);
    if (!to.decode_block(table, block, slots, in)) problem = in.problem();
  });
  return outcome(from, problem);
}

Result<void> copy_resource(const Table& from, WorldBuilder& to, std::size_t table) {
  if (from.column->resource == nullptr) return {};
  std::string bytes;
  encode_value(*from.shape, from.column->resource, bytes);
  const Result<void*> place = to.add_resource(table);
  if (!place) return place.error();
  ByteReader in(bytes);
  decode_value(*to.tables()[table].shape, *place, in, to.budget());
  return outcome(from, in.problem());
}

Result<std::unique_ptr<World>> part_of_world(const World& world, const Registry& registry,
                                             const std::vector<Entity>& entities) {
  const Storage& storage = Internals::storage(world);
  SlotMask mask((storage.slots >> 6) + 1);
  for (const Entity entity : entities) {
    if (!world.alive(entity)) return Error(why_dead(storage, entity) + '.');
    mask[block_of(entity.index())] |= bit_at(entity.index());
  }
  const Result<Contents> contents = contents_of_part(storage, registry, mask);
  if (!contents) return contents.error();

  WorldBuilder builder(contents->tables, contents->kinds, {UINT64_MAX, UINT32_MAX});
  Result<void> copied = copy_slots(storage, *contents, mask, builder);
  for (std::size_t i = 0; copied && i < contents->tables.size(); ++i) {
    const Table& table = contents->tables[i];
    if (table.key.keeping == Keeping::links) {
      copied = copy_inner_links(storage, table, builder, i);
    } else if (!is_hierarchy(table)) {
      copied = copy_values(table, builder, i);
    }
  }
  if (!copied) return copied.error();

  Result<std::unique_ptr<World>> part = builder.finish();
  if (!part) return part;
  World& kept = **part;
  for (const Entity above : holders_of(storage, column_of<Children>(storage))) {
    if (!kept.alive(above)) continue;
    for (const Entity child : children(world, above)) {
      if (kept.alive(child)) set_parent(kept, child, above);
    }
  }
  return part;
}

}  // namespace inlay::detail
