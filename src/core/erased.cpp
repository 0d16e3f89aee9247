#include "core/messages.hpp"
#include "core/placement.hpp"

namespace inlay::detail {

std::span<ColumnHead* const> all_columns(const Storage& storage) noexcept {
  return state_of(storage).heads;
}

const TypeInfo& type_of(const ColumnHead& column) noexcept { return column_of(column).type; }

const BlockSet& blocks_of(const ColumnHead& column) noexcept { return column_of(column).blocks; }

std::size_t count_values(const ColumnHead& column) noexcept {
  std::size_t count = 0;
  blocks_of(column).each(
      [&](std::uint32_t block) { count += count_bits(presence(column, block)); });
  return count;
}

std::vector<Entity> holders_of(const Storage& storage, const ColumnHead& column) {
  std::vector<Entity> holders;
  blocks_of(column).each([&](std::uint32_t block) {
    for (const std::uint32_t slot : SetBits(presence(column, block))) {
      holders.push_back(storage.entity_at(block << 6 | slot));
    }
  });
  return holders;
}

std::vector<Entity> living_entities(const Storage& storage) {
  std::vector<Entity> living;
  living.reserve(storage.size);
  for (std::uint32_t block = 0; block < storage.slots >> 6; ++block) {
    for (const std::uint32_t slot : SetBits(storage.alive[block])) {
      living.push_back(storage.entity_at(block << 6 | slot));
    }
  }
  return living;
}

std::vector<ColumnHead*> columns_on(const Storage& storage, Entity entity) {
  std::vector<ColumnHead*> columns;
  if (!storage.is_alive(entity)) return columns;
  const Block& block = storage.blocks[block_of(entity.index())];
  for (const Page* page : block.cells()) {
    if (has_value(*page->column, entity.index())) columns.push_back(page->column);
  }
  return columns;
}

void* erased_value(const ColumnHead& column, std::uint32_t index) noexcept {
  return column_of(column).value_at(index);
}

std::size_t memory_of(const Storage& storage, const ColumnHead& head) noexcept {
  const Column& column = column_of(head);
  std::size_t bytes = column.pool.bytes() + column.tables.bytes() +
                      column.directory.size() * (sizeof(void*) + sizeof(Word));
  if (column.resource != nullptr) bytes += column.type.size;
  for (const Page* page : std::span(column.pages, storage.slots >> 12)) {
    if (page->column != nullptr) bytes += sizeof(Page);
  }
  return bytes;
}

KindRecord& ensure_kind(Storage& storage, std::span<const TypeInfo* const> types) {
  std::vector<ColumnHead*> columns;
  for (const TypeInfo* type : types) columns.push_back(&ensure_column(storage, *type));
  return kind_of(state_of(storage), columns);
}

std::vector<const ColumnHead*> columns_of(const KindRecord& kind) {
  return {kind.columns.begin(), kind.columns.end()};
}

void import_block(Storage& storage, std::uint32_t block, KindRecord* kind, Word alive,
                  const std::uint32_t* generations) {
  require_idle(storage, "import_block");
  state_of(storage).grow_to(std::size_t{block >> 6} + 1);
  overwrite_block(state_of(storage), block, kind, alive, generations);
}

void import_values(Storage& storage, std::uint32_t block, Word slots, const Part& part) {
  State& state = state_of(storage);
  Column& column = column_for(state, *part.type);
  const Pin pin(state);
  state.tidy_later(block);
  column.open_cell(block);
  state.restructure();
  if (column.is_simple()) {
    if (!column.type.tag) column.build_runs(block, slots, part);
    column.link_simple(block, slots);
    return;
  }
  column.make_room_for(block, count_bits(slots));
  for (const std::uint32_t slot : SetBits(slots)) {
    column.link(block << 6 | slot, column.build(block << 6 | slot, part));
  }
}

}  // namespace inlay::detail
