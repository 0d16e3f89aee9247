#include "io/saves/transfer.hpp"

#include "io/internal/binary_values.hpp"

namespace inlay::detail {
namespace {

Result<void> outcome(const Table& table, const ByteReader& in) {
  return in.ok() ? Result<void>() : Error(table.name + ": " + in.problem());
}

}  // namespace

Result<void> copy_slots(const World& from, const Contents& contents, const SlotSelection& only,
                        WorldBuilder& to) {
  const std::uint64_t count = only.empty() ? contents.blocks : only.size();
  if (Result<void> reserved = to.reserve(count << 6); !reserved) return reserved;
  for (std::uint32_t i = 0; i < count; ++i) {
    const EntityBlock block = entity_block(from, only.empty() ? i : only[i].block);
    const Word alive = only.empty() ? block.alive : only[i].slots;
    to.set_block(i, alive != 0 ? contents.kind_of(from, block.number) : 0, alive,
                 block.generations.data());
  }
  return {};
}

Result<void> copy_block(const Table& from, SelectedSlots source, WorldBuilder& to,
                        std::size_t table, std::uint32_t to_block) {
  const Word slots = from.column.present(source.block) & source.slots;
  if (slots == 0) return {};
  std::string bytes;
  if (from.shape != nullptr) {
    const Outcome problem = encode_block(*from.shape, from.column, source.block, slots, bytes);
    if (problem) return problem->error(from.name);
  }
  ByteReader in(bytes);
  to.decode_block(table, to_block, slots, in);
  return outcome(from, in);
}

Result<void> copy_values(const Table& from, WorldBuilder& to, std::size_t table) {
  Result<void> done;
  for (const std::uint32_t block : from.column.blocks()) {
    if (done) done = copy_block(from, {block, all_bits}, to, table, block);
  }
  return done;
}

Result<void> copy_resource(const Table& from, WorldBuilder& to, std::size_t table) {
  if (from.column.resource() == nullptr) return {};
  std::string bytes;
  encode_value(*from.shape, from.column.resource(), bytes);
  const Result<void*> place = to.add_resource(table);
  if (!place) return place.error();
  ByteReader in(bytes);
  decode_value(*to.tables()[table].shape, *place, in, to.budget());
  return outcome(from, in);
}

}  // namespace inlay::detail
