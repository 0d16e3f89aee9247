#include "net/value_cache.hpp"

#include <inlay/relation/hierarchy.hpp>

#include <numeric>

#include "reflect/internal/auxiliary.hpp"
#include "support/prefetch.hpp"

namespace inlay::detail {

void ValueCache::begin(std::uint64_t tick) {
  tick_ = tick;
  // It never shrinks, since replicas point into it.
  blocks_.resize(std::max<std::size_t>(blocks_.size(), block_count(*world_)));
  written_.clear();
  for (std::size_t i = 0; i < types_.size(); ++i) {
    Type& type = types_[i];
    const ColumnView column = find_column(*world_, agreement_.components[i].held());
    if (std::exchange(type.column, column) != column) type.cursor = {};
    type.written.resize(blocks_.size());
    const std::size_t first = written_.size();
    column.changed_blocks(type.cursor, written_);
    for (const std::uint32_t block : std::span(written_).subspan(first)) type.written[block] = tick;
  }
}

void ValueCache::refresh() {
  changed_entity_blocks(*world_, entity_table_, written_);
  is_incremental_ = refreshed_ != 0 && refreshed_ + 1 == tick_;
  if (is_incremental_) {
    std::ranges::sort(written_);
    written_.erase(std::ranges::unique(written_).begin(), written_.end());
  } else {
    written_.resize(blocks_.size());
    std::iota(written_.begin(), written_.end(), 0U);
  }
  changed_.clear();
  gone_.clear();
  for (const std::uint32_t block : written_) refresh_block(block);
  refreshed_ = tick_;
}

void ValueCache::refresh_block(std::uint32_t block) {
  const Word holders = holders_in(block);
  for (CachedEntity& cached : blocks_[block].entities) {
    if (!cached.entity) continue;
    if (!world_->alive(cached.entity) || !has_bit(holders, cached.entity.index()))
      gone_.push_back(std::exchange(cached.entity, {}));
  }
  const EntityBlock slots = entity_block(*world_, block);
  for (const std::uint32_t slot : SetBits(holders)) {
    const Entity entity = slots.entity(slot);
    const bool is_new = blocks_[block].entities.empty() || !blocks_[block].entities[slot].entity;
    if (of(entity).changed == tick_ || is_new) changed_.push_back(entity);
  }
}

void ValueCache::update_references(std::uint32_t index, std::size_t type,
                                   std::span<const Piece> before, std::span<const Piece> after) {
  if (std::ranges::equal(before, after, {}, &Piece::handles, &Piece::handles)) return;
  for (const Piece& piece : before) {
    for (const Entity target : piece.handles) references_.erase({target, index, type});
  }
  for (const Piece& piece : after) {
    for (const Entity target : piece.handles) {
      if (target) references_.insert({target, index, type});
    }
  }
}

void ValueCache::encode(const Declaration& declaration, const void* value, Entity entity) {
  const Shape& shape = declaration.shape();
  const std::vector<LinkView> links =
      shape.binding.relation != nullptr ? links_in(shape, value) : std::vector<LinkView>();
  pieces_.resize(shape.binding.relation != nullptr ? links.size() : 1);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    Piece& piece = pieces_[i];
    piece.bits.clear();
    piece.handles.clear();
    if (shape.binding.relation != nullptr) piece.handles.push_back(*links[i].target);
    declaration.codec.encode(shape.binding.relation != nullptr ? links[i].data : value, piece);
    bytes += piece.bits.bytes().size() + 6 * piece.handles.size();
  }
  if (bytes > largest_value) {
    fail("send: the " + shape.name() + " of " + describe_entity(*world_, entity) +
         " takes more than 60000 bytes.");
  }
}

const CachedEntity& ValueCache::of(Entity entity) {
  const std::uint32_t block = block_of(entity.index());
  blocks_[block].values.resize(64 * types_.size());
  blocks_[block].entities.resize(64);
  CachedEntity& cached = blocks_[block].entities[slot_of(entity.index())];
  const bool is_new = cached.entity != entity;
  if (!is_new && cached.checked == tick_) return cached;
  cached.values = blocks_[block].values.data() + slot_of(entity.index()) * types_.size();

  for (std::size_t i = 0; i < types_.size(); ++i) {
    if (!is_new && types_[i].written[block] <= cached.checked) continue;
    CachedValue& value = cached.values[i];
    const void* const now = types_[i].column.find(entity);
    const bool present = now != nullptr;
    if (!present && value.version == 0) continue;
    if (present) encode(agreement_.components[i], now, entity);
    const std::span<const Piece> pieces(pieces_.data(), present ? pieces_.size() : 0);
    if (present && std::ranges::equal(value.pieces(), pieces)) continue;

    const bool has_handles =
        std::ranges::any_of(pieces, [](const Piece& piece) { return !piece.handles.empty(); });
    if (std::exchange(value.has_handles, has_handles) || has_handles)
      update_references(entity.index(), i, value.pieces(), pieces);
    value.links.clear();
    if (present)
      pieces_.size() == 1 ? std::swap(value.single, pieces_[0]) : value.links.swap(pieces_);
    value.version = present ? ++last_version_ : 0;
    cached.present = (cached.present & ~(Word{1} << i)) | Word{present} << i;
    cached.has_handles = cached.has_handles || value.has_handles;
    cached.changed = tick_;
  }
  cached.entity = entity;
  cached.checked = tick_;
  return cached;
}

void ValueCache::expect(Entity entity) const noexcept {
  const std::uint32_t index = entity.index();
  if (block_of(index) >= blocks_.size() || blocks_[block_of(index)].entities.empty()) return;
  const CachedBlock& block = blocks_[block_of(index)];
  prefetch(&entity_block(*world_.get(), block_of(index)).generations[slot_of(index)]);
  prefetch(&block.entities[slot_of(index)]);
  for (std::size_t i = 0; i < types_.size(); ++i) {
    if (types_[i].written[block_of(index)] != tick_) continue;
    const void* const value = types_[i].column.find(entity);
    if (value == nullptr) continue;
    prefetch(value);
    prefetch(&block.values[slot_of(index) * types_.size() + i]);
    prefetch(&block.values[slot_of(index) * types_.size() + i].links);
  }
}

Word ValueCache::holders_in(std::uint32_t block) const noexcept {
  Word slots = 0;
  for (const Type& type : types_) slots |= type.column.present(block);
  return slots;
}

std::vector<Entity> ValueCache::holders() const {
  std::vector<Entity> found;
  for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
    for (const std::uint32_t slot : SetBits(holders_in(block)))
      found.push_back(entity_at(*world_, index_at(block, slot)));
  }
  return found;
}

}  // namespace inlay::detail
