#include "io/transfer.hpp"

#include "io/binary_values.hpp"

namespace inlay::detail {
namespace {

Result<void> outcome(const Table& table, const std::string& problem) {
  if (problem.empty()) return {};
  return Error(table.name + ": " + problem);
}

}  // namespace

Result<void> copy_slots(const Storage& from, const Contents& contents, const SlotSelection& only,
                        WorldBuilder& to) {
  const std::uint64_t count = only.empty() ? contents.blocks : only.size();
  if (Result<void> reserved = to.reserve(count << 6); !reserved) return reserved;
  for (std::uint32_t i = 0; i < count; ++i) {
    const auto [block, alive] = only.empty() ? SelectedSlots{i, from.alive[i]} : only[i];
    to.set_block(i, alive != 0 ? contents.kind_of(from, block) : 0, alive,
                 from.generations + (block << 6));
  }
  return {};
}

Result<void> copy_block(const Table& from, SelectedSlots source, WorldBuilder& to,
                        std::size_t table, std::uint32_t to_block) {
  const Word slots = presence(*from.column, source.block) & source.slots;
  if (slots == 0) return {};
  std::string bytes;
  if (from.shape != nullptr) {
    const std::string problem = encode_block(*from.shape, *from.column, source.block, slots, bytes);
    if (!problem.empty()) return outcome(from, problem);
  }
  ByteReader in(bytes);
  to.decode_block(table, to_block, slots, in);
  return outcome(from, in.problem());
}

Result<void> copy_values(const Table& from, WorldBuilder& to, std::size_t table) {
  Result<void> done;
  blocks_of(*from.column).each([&](std::uint32_t block) {
    if (done) done = copy_block(from, {block, all_bits}, to, table, block);
  });
  return done;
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

}  // namespace inlay::detail
