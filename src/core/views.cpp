// The reading half of core/internal/: entities and columns.

#include "core/internal/columns.hpp"
#include "core/messages.hpp"
#include "core/placement.hpp"
#include "core/versions.hpp"

namespace inlay::detail {

void WorldRef::fail_gone() const { fail(std::string(user_) + ": its world is gone."); }

std::uint32_t KindView::id() const noexcept { return record_->id; }

std::uint32_t block_count(const World& world) noexcept {
  return block_of(state_of(world).slot_count);
}

EntityBlock entity_block(const World& world, std::uint32_t number) noexcept {
  static constexpr std::uint32_t never_used[64] = {};
  if (number >= block_count(world)) return {number, 0, never_used, {}};
  const State& state = state_of(world);
  const Word alive = state.alive[number];
  return {number, alive, std::span<const std::uint32_t, 64>(state.generations + (number << 6), 64),
          KindView(alive != 0 ? state.blocks[number].kind : nullptr)};
}

Entity entity_at(const World& world, std::uint32_t index) noexcept {
  const State& state = state_of(world);
  return index < state.slot_count ? state.entity_at(index) : make_entity(index, 0);
}

std::vector<Entity> living_entities(const World& world) {
  std::vector<Entity> living;
  living.reserve(world.size());
  for (std::uint32_t number = 0; number < block_count(world); ++number) {
    const EntityBlock block = entity_block(world, number);
    for (const std::uint32_t slot : SetBits(block.alive)) living.push_back(block.entity(slot));
  }
  return living;
}

KindView ensure_kind(World& world, std::span<const TypeInfo* const> types) {
  std::vector<ColumnHead*> columns;
  for (const TypeInfo* type : types) columns.push_back(&column_for(state_of(world), *type));
  return KindView(&kind_of(state_of(world), columns));
}

std::uint64_t world_id(const World& world) noexcept { return state_of(world).id; }

std::string describe_entity(const World& world, Entity entity) {
  return describe_entity(state_of(world), entity);
}

std::string why_dead(const World& world, Entity entity) {
  return why_dead(state_of(world), entity);
}

void fail_dead(const World& world, Entity entity, const std::string& call) {
  fail_dead(state_of(world), entity, call);
}

const TypeInfo& ColumnView::type() const noexcept { return column_of(*head_).type; }

std::vector<std::uint32_t> ColumnView::blocks() const {
  std::vector<std::uint32_t> numbers;
  column_of(*head_).blocks.each([&](std::uint32_t block) {
    if (presence(*head_, block) != 0) numbers.push_back(block);
  });
  return numbers;
}

Word ColumnView::present(std::uint32_t block) const noexcept {
  return block < block_of(column_of(*head_).state.slot_count) ? presence(*head_, block) : 0;
}

void* ColumnView::value(std::uint32_t index) const noexcept {
  return column_of(*head_).value_at(index);
}

void* ColumnView::array(std::uint32_t block) const noexcept {
  if (present(block) == 0) return nullptr;
  void* const storage = column_of(*head_).page_of_block(block).values[block & 63];
  return is_pooled(storage) ? nullptr : storage;
}

void* ColumnView::find(Entity entity) const noexcept {
  return holds(column_of(*head_).state, *head_, entity) ? value(entity.index()) : nullptr;
}

void* ColumnView::resource() const noexcept { return head_->resource; }
void* ColumnView::edit_resource() const noexcept { return edit_resource_in<void>(*head_); }

bool ColumnView::has_components() const noexcept {
  const BlockSet& open = column_of(*head_).blocks;
  // An open segment may be empty, though the first seldom is.
  return !open.empty() && (present(open.lowest()) != 0 || count() != 0);
}

std::size_t ColumnView::count() const noexcept {
  std::size_t sum = 0;
  column_of(*head_).blocks.each([&](std::uint32_t block) { sum += count_bits(present(block)); });
  return sum;
}

std::vector<Entity> ColumnView::entities() const {
  const Column& column = column_of(*head_);
  std::vector<Entity> found;
  column.blocks.each([&](std::uint32_t block) {
    for (const std::uint32_t slot : SetBits(presence(column, block))) {
      found.push_back(column.state.entity_at(index_at(block, slot)));
    }
  });
  return found;
}

std::size_t ColumnView::memory() const noexcept {
  const Column& column = column_of(*head_);
  std::size_t bytes = column.arrays.bytes() + column.singles.bytes() +
                      column.pointer_lists.bytes() +
                      column.directory.size() * (sizeof(void*) + sizeof(Word));
  if (column.resource != nullptr) bytes += column.type.size;
  for (const Page* page : std::span(column.pages, column.state.page_count())) {
    if (page->column != nullptr) bytes += sizeof(Page);
  }
  return bytes;
}

ColumnView::Forms ColumnView::forms() const noexcept {
  const Column& column = column_of(*head_);
  Forms forms;
  column.blocks.each([&](std::uint32_t block) {
    const std::size_t count = count_bits(present(block));
    if (has_bit(column.page_of_block(block).pooled, block)) {
      ++forms.pooled_blocks;
    } else if (!column.type.tag) {
      ++forms.arrays;
      forms.values_in_arrays += count;
    }
  });
  return forms;
}

std::uint64_t ColumnView::memory_to_add(std::uint32_t block, Word slots) const noexcept {
  const Column& column = column_of(*head_);
  const std::uint64_t page = column.page_of_block(block).column == nullptr ? sizeof(Page) : 0;
  if (column.type.indirect) return page + count_bits(slots) * (column.type.size + 16);
  return page + (column.blocks.contains(block) ? 0 : 64 * std::uint64_t{column.type.size});
}

void ColumnView::touch(Entity entity) const {
  mark_written(*head_, block_of(entity.index()), bit_at(entity.index()));
  announce_change(column_of(*head_).state, entity, *head_);
}

std::size_t ColumnView::find_all(std::span<const Entity> entities,
                                 const void** values) const noexcept {
  const Column& column = column_of(*head_);
  std::size_t count = 0;
  for (const Entity entity : entities) {
    const bool present = holds(column.state, column, entity);
    *values++ = present ? column.value_at(entity.index()) : nullptr;
    count += present ? 1 : 0;
  }
  return count;
}

void ColumnView::discard(Entity entity) const noexcept {
  discard_value(column_of(*head_).state, entity, *head_);
}

bool ColumnView::changed_blocks(ChangeCursor& cursor, std::vector<std::uint32_t>& blocks) const {
  return detail::changed_blocks(column_of(*head_).state, head_, cursor, blocks);
}

bool ColumnView::resource_changed(ChangeCursor& cursor) const {
  return detail::resource_changed(column_of(*head_), cursor);
}

ColumnView find_column(const World& world, const TypeInfo& type) {
  return ColumnView(find_column(state_of(world), type));
}

ColumnView find_column_by_name(const World& world, const TypeInfo& type) noexcept {
  const Column* const column = look_up(state_of(world), type);
  return ColumnView(column != nullptr ? *column : *state_of(world).empty_column);
}

ColumnView ensure_column(World& world, const TypeInfo& type) {
  return ColumnView(column_for(state_of(world), type));
}

std::vector<ColumnView> all_columns(const World& world, std::size_t skip) {
  const auto columns = std::span(state_of(world).columns).subspan(skip);
  std::vector<ColumnView> views;
  views.reserve(columns.size());
  for (const auto& column : columns) views.emplace_back(*column);
  return views;
}

std::vector<ColumnHead*> columns_on(const Storage& storage, Entity entity) {
  std::vector<ColumnHead*> columns;
  if (!storage.is_alive(entity)) return columns;
  for (const Page* page : storage.blocks[block_of(entity.index())].segments()) {
    if (has_value(*page->column, entity.index())) columns.push_back(page->column);
  }
  return columns;
}

std::vector<ColumnView> columns_on(const World& world, Entity entity) {
  std::vector<ColumnView> views;
  for (const ColumnHead* column : columns_on(state_of(world), entity)) views.emplace_back(*column);
  return views;
}

std::size_t count_same_kind(const World& world, std::span<const Entity> entities) noexcept {
  const State& state = state_of(world);
  const auto kind_of = [&](Entity entity) { return state.blocks[block_of(entity.index())].kind; };
  std::size_t count = 0;
  while (count < entities.size() && kind_of(entities[count]) == kind_of(entities[0])) ++count;
  return count;
}

std::vector<ColumnView> columns_of(KindView kind) {
  std::vector<ColumnView> views;
  for (const Column* column : kind.record()->columns) views.emplace_back(*column);
  return views;
}

bool changed_entity_blocks(const World& world, ChangeCursor& cursor,
                           std::vector<std::uint32_t>& blocks) {
  return changed_blocks(state_of(world), nullptr, cursor, blocks);
}

}  // namespace inlay::detail
