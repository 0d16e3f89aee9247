#include "history/hash.hpp"

#include "core/image.hpp"
#include "core/messages.hpp"
#include "io/binary_values.hpp"
#include "io/packing.hpp"

namespace inlay {
namespace detail {
namespace {

std::uint64_t hash_numbers(std::uint64_t first, std::uint64_t second,
                           std::uint64_t third) noexcept {
  const std::uint64_t all[] = {first, second, third};
  return hash_bytes({reinterpret_cast<const char*>(all), sizeof all});
}

std::optional<Table> require_table(const Registry& registry, const ColumnHead& column) {
  Result<std::optional<Table>> table = table_of(registry, column);
  if (!table) fail(std::string("hash: ") + table.error().what());
  return std::move(*table);
}

}  // namespace

std::uint64_t WorldHasher::Share::total() const noexcept {
  return sum == 0 && resource == 0 ? 0 : hash_numbers(name, sum, resource);
}

template <class HashOf>
void WorldHasher::update_blocks(Share& share, const ColumnHead* column, HashOf hash_of) {
  if (!keeps_) {
    const auto add = [&](std::uint32_t block) { share.sum += hash_of(block); };
    if (column != nullptr) return blocks_of(*column).each(add);
    for (std::uint32_t block = 0; block < storage_->slots >> 6; ++block) add(block);
    return;
  }
  // The bookmark moves last, so that what an exception cuts short is done again.
  Bookmark reached = share.bookmark;
  blocks_.clear();
  changed_blocks(*storage_, column, reached, blocks_);
  for (const std::uint32_t block : blocks_) {
    if (block >> 6 >= share.pages.size()) share.pages.resize((block >> 6) + 1);
    auto& page = share.pages[block >> 6];
    if (!page) page = std::make_unique<std::array<std::uint64_t, 64>>();
    const std::uint64_t now = hash_of(block);
    share.sum += now - std::exchange((*page)[block & 63], now);
  }
  share.bookmark = reached;
}

std::uint64_t WorldHasher::hash_kind(const KindRecord& kind) {
  if (kind.id >= kinds_.size()) kinds_.resize(kind.id + 1);
  if (kinds_[kind.id] != 0) return kinds_[kind.id];
  std::uint64_t sum = 1;
  for (const ColumnHead* column : columns_of(kind)) {
    if (const auto table = require_table(*registry_, *column)) sum += hash_bytes(table->name);
  }
  return kinds_[kind.id] = sum;
}

std::uint64_t WorldHasher::hash_slots(std::uint32_t block) {
  const Word alive = storage_->alive[block];
  if (alive == 0 && !was_used(*storage_, block)) return 0;
  const std::uint64_t kind = alive != 0 ? hash_kind(*storage_->blocks[block].kind) : 0;
  const auto* const generations =
      reinterpret_cast<const char*>(storage_->generations + (block << 6));
  return hash_numbers(block, alive, kind + hash_bytes({generations, 64 * sizeof(std::uint32_t)}));
}

std::uint64_t WorldHasher::hash_block(const Table& table, std::uint32_t block) {
  const Word slots = presence(*table.column, block);
  if (slots == 0) return 0;
  bytes_.clear();
  std::string_view values;
  if (table.shape != nullptr) {
    const TypeInfo& type = type_of(*table.column);
    const Facts& facts = facts_of(*table.shape);
    if (slots == all_bits && facts.plain && !type.indirect && !type.tag &&
        is_dense(facts, type.size)) {
      values = {static_cast<const char*>(erased_value(*table.column, block << 6)), 64 * type.size};
    } else {
      encode_block(*table.shape, *table.column, block, slots, bytes_);
      values = bytes_;
    }
  }
  return hash_numbers(block, slots, hash_bytes(values));
}

void WorldHasher::update(Share& share, const ColumnHead& column) {
  if (!share.table) {
    if (share.ignored || !holds_any(column)) return;
    share.table = require_table(*registry_, column);
    share.ignored = !share.table;
    if (share.ignored) return;
    share.name = hash_bytes(share.table->name);
  }
  if (share.sum != 0 || !blocks_of(column).empty()) {
    update_blocks(share, &column,
                  [&](std::uint32_t block) { return hash_block(*share.table, block); });
  }

  if (column.resource == nullptr) {
    share.resource = 0;
    return;
  }
  Bookmark reached = share.resource_bookmark;
  if (keeps_ && !is_always_copied(type_of(column)) &&
      !resource_changed(*storage_, column, reached)) {
    return;
  }
  bytes_.clear();
  encode_value(*share.table->shape, column.resource, bytes_);
  share.resource = hash_bytes(bytes_) | 1;
  share.resource_bookmark = reached;
}

std::uint64_t WorldHasher::hash() {
  if (storage_->owner == nullptr) fail("hash: its world is gone.");
  if (keeps_) require_no_loop(*storage_, "hash");
  update_blocks(entities_, nullptr, [&](std::uint32_t block) { return hash_slots(block); });
  const std::span<ColumnHead* const> columns = all_columns(*storage_);
  shares_.resize(columns.size());
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    update(shares_[i], *columns[i]);
    sum += shares_[i].total();
  }
  return hash_numbers(0, entities_.sum, sum);
}

std::map<std::string, std::uint64_t> WorldHasher::by_type() {
  hash();
  std::map<std::string, std::uint64_t> hashes{{"inlay::Entities", entities_.total()}};
  for (const Share& share : shares_) {
    if (share.total() != 0) hashes.emplace(share.table->name, share.total());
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
