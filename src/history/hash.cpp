#include "history/hash.hpp"

#include "core/internal/changes.hpp"
#include "core/internal/types.hpp"
#include "io/internal/binary_values.hpp"
#include "io/internal/packing.hpp"

namespace inlay {
namespace detail {
namespace {

std::uint64_t hash_numbers(std::uint64_t first, std::uint64_t second,
                           std::uint64_t third) noexcept {
  const std::uint64_t all[] = {first, second, third};
  return hash_bytes({reinterpret_cast<const char*>(all), sizeof all});
}

std::optional<Table> require_table(const Registry& registry, ColumnView column) {
  Result<std::optional<Table>> table = table_of(registry, column);
  if (!table) fail(std::string("hash: ") + table.error().what());
  return std::move(*table);
}

}  // namespace

std::uint64_t WorldHasher::Subtotal::total() const noexcept {
  return sum == 0 && resource == 0 ? 0 : hash_numbers(name, sum, resource);
}

template <class HashOf>
void WorldHasher::update_blocks(Subtotal& subtotal, HashOf hash_of) {
  const ColumnView column = subtotal.column;
  if (!incremental_) {
    if (column) {
      for (const std::uint32_t block : column.blocks()) subtotal.sum += hash_of(block);
    } else {
      for (std::uint32_t block = 0; block < block_count(*world_); ++block)
        subtotal.sum += hash_of(block);
    }
    return;
  }
  // The cursor moves last, so that what an exception cuts short is done again.
  ChangeCursor reached = subtotal.cursor;
  blocks_.clear();
  column ? column.changed_blocks(reached, blocks_)
         : changed_entity_blocks(*world_, reached, blocks_);
  for (const std::uint32_t block : blocks_) {
    if (block / group_size >= subtotal.groups.size())
      subtotal.groups.resize(block / group_size + 1);
    auto& group = subtotal.groups[block / group_size];
    if (!group) group = std::make_unique<BlockHashes>();
    const std::uint64_t now = hash_of(block);
    subtotal.sum += now - std::exchange((*group)[block % group_size], now);
  }
  subtotal.cursor = reached;
}

std::uint64_t WorldHasher::hash_kind(KindView kind) {
  if (kind.id() >= kinds_.size()) kinds_.resize(kind.id() + 1);
  if (kinds_[kind.id()] != 0) return kinds_[kind.id()];
  std::uint64_t sum = 1;
  for (const ColumnView column : columns_of(kind)) {
    if (const auto table = require_table(*registry_, column)) sum += hash_bytes(table->name);
  }
  return kinds_[kind.id()] = sum;
}

std::uint64_t WorldHasher::hash_slots(const EntityBlock& block) {
  if (block.alive == 0 && !was_used(block)) return 0;
  const std::uint64_t kind = block.alive != 0 ? hash_kind(block.kind) : 0;
  const std::string_view generations(reinterpret_cast<const char*>(block.generations.data()),
                                     block.generations.size_bytes());
  return hash_numbers(block.number, block.alive, kind + hash_bytes(generations));
}

std::uint64_t WorldHasher::hash_block(const Table& table, std::uint32_t block) {
  const Word slots = table.column.present(block);
  if (slots == 0) return 0;
  bytes_.clear();
  std::string_view values;
  if (table.shape != nullptr) {
    const TypeInfo& type = table.column.type();
    const Facts& facts = facts_of(*table.shape);
    const void* const array = slots == all_bits ? table.column.array(block) : nullptr;
    if (array != nullptr && facts.plain && is_dense(facts, type.size)) {
      values = {static_cast<const char*>(array), 64 * type.size};
    } else {
      encode_block(*table.shape, table.column, block, slots, bytes_);
      values = bytes_;
    }
  }
  return hash_numbers(block, slots, hash_bytes(values));
}

void WorldHasher::update(Subtotal& subtotal) {
  const ColumnView column = subtotal.column;
  // A type that is redefined gets another shape, so its hashes start over.
  const std::uint64_t layout = column.type().layout_hash;
  if (subtotal.layout != layout) {
    subtotal = {};
    subtotal.column = column;
    subtotal.layout = layout;
  }
  if (!subtotal.table) {
    if (subtotal.ignored || column.empty()) return;
    subtotal.table = require_table(*registry_, column);
    subtotal.ignored = !subtotal.table;
    if (subtotal.ignored) return;
    subtotal.name = hash_bytes(subtotal.table->name);
  }
  if (subtotal.sum != 0 || column.has_components()) {
    update_blocks(subtotal,
                  [&](std::uint32_t block) { return hash_block(*subtotal.table, block); });
  }

  if (column.resource() == nullptr) {
    subtotal.resource = 0;
    return;
  }
  ChangeCursor reached = subtotal.resource_cursor;
  if (incremental_ && !is_always_copied(column.type()) && !column.resource_changed(reached)) {
    return;
  }
  bytes_.clear();
  encode_value(*subtotal.table->shape, column.resource(), bytes_);
  subtotal.resource = hash_bytes(bytes_) | 1;
  subtotal.resource_cursor = reached;
}

std::uint64_t WorldHasher::hash() {
  const World& world = *world_;
  if (incremental_) require_no_loop(world, "hash");
  update_blocks(entities_,
                [&](std::uint32_t block) { return hash_slots(entity_block(world, block)); });
  for (const ColumnView column : all_columns(world, subtotals_.size()))
    subtotals_.emplace_back().column = column;
  std::uint64_t sum = 0;
  for (Subtotal& subtotal : subtotals_) {
    update(subtotal);
    sum += subtotal.total();
  }
  return hash_numbers(0, entities_.sum, sum);
}

std::map<std::string, std::uint64_t> WorldHasher::by_type() {
  hash();
  std::map<std::string, std::uint64_t> hashes{{"inlay::Entities", entities_.total()}};
  for (const Subtotal& subtotal : subtotals_) {
    if (subtotal.total() != 0) hashes.emplace(subtotal.table->name, subtotal.total());
  }
  return hashes;
}

}  // namespace detail

std::uint64_t hash(const World& world, const Schema& schema) {
  return detail::WorldHasher(world, schema, false).hash();
}

std::string hash_text(std::uint64_t hash) {
  std::string text(16, '0');
  for (std::size_t i = text.size(); i-- > 0; hash >>= 4) text[i] = "0123456789abcdef"[hash & 15];
  return text;
}

Hasher::Hasher(const World& world, const Schema& schema)
    : hasher_(std::make_unique<detail::WorldHasher>(world, schema, true)) {}
Hasher::Hasher(Hasher&& other) noexcept = default;
Hasher& Hasher::operator=(Hasher&& other) noexcept = default;
Hasher::~Hasher() = default;

std::uint64_t Hasher::hash() { return hasher_->hash(); }
std::map<std::string, std::uint64_t> Hasher::by_type() { return hasher_->by_type(); }

}  // namespace inlay
