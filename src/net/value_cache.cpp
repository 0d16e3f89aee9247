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
    const ColumnView column = find_column(*world_, protocol_.components[i].held());
    if (std::exchange(type.column, column) != column) type.cursor = {};
    type.written.resize(blocks_.size());
    const std::size_t first = written_.size();
    column.changed_blocks(type.cursor, written_);
    for (const std::uint32_t block : std::span(written_).subspan(first)) type.written[block] = tick;
  }
}

void ValueCache::refresh() {
  changed_entity_blocks(*world_, entity_cursor_, written_);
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
  const Word entities = replicated_in(block);
  for (CachedEntity& cached : blocks_[block].entities) {
    if (!cached.entity) continue;
    if (!world_->alive(cached.entity) || !has_bit(entities, cached.entity.index()))
      gone_.push_back(std::exchange(cached.entity, {}));
  }
  const EntityBlock slots = entity_block(*world_, block);
  for (const std::uint32_t slot : SetBits(entities)) {
    const Entity entity = slots.entity(slot);
    const bool is_new = blocks_[block].entities.empty() || !blocks_[block].entities[slot].entity;
    if (get(entity).changed == tick_ || is_new) changed_.push_back(entity);
  }
}

void ValueCache::update_references(std::uint32_t index, std::size_t type,
                                   std::span<const Piece> before, std::span<const Piece> after) {
  if (std::ranges::equal(before, after, {}, &Piece::handles, &Piece::handles)) return;
  for (const Piece& part : before) {
    for (const Entity target : part.handles) references_.erase({target, index, type});
  }
  for (const Piece& part : after) {
    for (const Entity target : part.handles) {
      if (target) references_.insert({target, index, type});
    }
  }
}

void ValueCache::encode(const Declaration& declaration, const void* value, Entity entity) {
  const Shape& shape = declaration.shape();
  const std::vector<LinkView> links =
      shape.binding.relation != nullptr ? links_in(shape, value) : std::vector<LinkView>();
  scratch_.resize(shape.binding.relation != nullptr ? links.size() : 1);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    Piece& part = scratch_[i];
    part.bits.clear();
    part.handles.clear();
    if (shape.binding.relation != nullptr) part.handles.push_back(*links[i].target);
    declaration.codec.encode(shape.binding.relation != nullptr ? links[i].data : value, part);
    bytes += part.bits.bytes().size() + 6 * part.handles.size();
  }
  if (bytes > largest_value) {
    fail("send: the " + shape.name() + " of " + describe_entity(*world_, entity) +
         " takes more than 60000 bytes.");
  }
}

const CachedEntity& ValueCache::get(Entity entity) {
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
    if (present) encode(protocol_.components[i], now, entity);
    const std::span<const Piece> encoded(scratch_.data(), present ? scratch_.size() : 0);
    if (present && std::ranges::equal(value.encoded(), encoded)) continue;

    const bool has_handles =
        std::ranges::any_of(encoded, [](const Piece& part) { return !part.handles.empty(); });
    if (std::exchange(value.has_handles, has_handles) || has_handles)
      update_references(entity.index(), i, value.encoded(), encoded);
    value.links.clear();
    if (present)
      scratch_.size() == 1 ? std::swap(value.single, scratch_[0]) : value.links.swap(scratch_);
    value.version = present ? ++last_version_ : 0;
    cached.present = (cached.present & ~(Word{1} << i)) | Word{present} << i;
    cached.has_handles = cached.has_handles || value.has_handles;
    cached.changed = tick_;
  }
  cached.entity = entity;
  cached.checked = tick_;
  return cached;
}

void ValueCache::prefetch_entity(Entity entity) const noexcept {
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

Word ValueCache::replicated_in(std::uint32_t block) const noexcept {
  Word slots = 0;
  for (const Type& type : types_) slots |= type.column.present(block);
  return slots;
}

std::vector<Entity> ValueCache::entities() const {
  std::vector<Entity> found;
  for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
    for (const std::uint32_t slot : SetBits(replicated_in(block)))
      found.push_back(entity_at(*world_, index_at(block, slot)));
  }
  return found;
}

}  // namespace inlay::detail
