#include "net/value_cache.hpp"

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
    const ColumnView column = find_column(*world_, protocol.components[i].held());
    if (std::exchange(type.column, column) != column) type.cursor = {};
    type.size = column.type().size;
    type.written.resize(blocks_.size());
    const std::size_t first = written_.size();
    column.changed_blocks(type.cursor, written_);
    for (const std::uint32_t block : std::span(written_).subspan(first))
      type.written[block] = {tick, column.present(block), static_cast<char*>(column.array(block))};
  }
}

void ValueCache::refresh() {
  changed_entity_blocks(*world_, entity_cursor_, written_);
  is_incremental_ = refreshed_ != 0 && refreshed_ + 1 == tick_;
  if (is_incremental_) {
    // An owner can change with no write to the entity.
    for (const std::uint32_t type : SetBits(protocol.owner_only))
      std::ranges::copy(types_[type].column.blocks(), std::back_inserter(written_));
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
  Word replicated = 0;
  for (const Type& type : types_) replicated |= type.column.present(block);
  for (CachedEntity& cached : blocks_[block].entities) {
    if (!cached.entity) continue;
    if (!world_->alive(cached.entity) || !has_bit(replicated, cached.entity.index()))
      gone_.push_back(std::exchange(cached.entity, {}));
  }
  const EntityBlock slots = entity_block(*world_, block);
  for (const std::uint32_t slot : SetBits(replicated)) {
    const Entity entity = slots.entity(slot);
    const bool is_new = blocks_[block].entities.empty() || !blocks_[block].entities[slot].entity;
    if (update(entity).changed == tick_ || is_new) changed_.push_back(entity);
  }
}

void ValueCache::update_references(std::uint32_t index, std::size_t type,
                                   std::span<const EncodedValue> before,
                                   std::span<const EncodedValue> after) {
  if (std::ranges::equal(before, after, {}, &EncodedValue::handles, &EncodedValue::handles)) return;
  for (const EncodedValue& part : before) {
    for (const Entity target : part.handles) references_.erase({target, index, type});
  }
  for (const EncodedValue& part : after) {
    for (const Entity target : part.handles) {
      if (target) references_.insert({target, index, type});
    }
  }
}

void ValueCache::encode(const Declaration& declaration, const void* value, Entity entity) {
  const Shape& shape = declaration.shape();
  const bool is_relation = declaration.relation() != nullptr;
  const auto links = is_relation ? links_in(shape, value) : std::vector<LinkView>();
  scratch_.resize(is_relation ? links.size() : 1);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < scratch_.size(); ++i) {
    EncodedValue& part = scratch_[i];
    part.bits.clear();
    part.handles.clear();
    if (is_relation) part.handles.push_back(*links[i].target);
    declaration.codec.encode(is_relation ? links[i].data : value, part);
    bytes += part.bits.bytes().size() + 6 * part.handles.size();
  }
  if (bytes > largest_value) {
    fail("send: the " + shape.name() + " of " + describe_entity(*world_, entity) +
         " takes more than 60000 bytes.");
  }
}

void ValueCache::redact(const CachedEntity& whole, std::uint32_t index) {
  auto& [cached, values] = redacted_[index];
  values.resize(types_.size());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (!has_bit(protocol.owner_only, i) && values[i].version != whole.values[i].version)
      values[i] = whole.values[i];
  }
  cached = whole;
  cached.present &= ~protocol.owner_only;
  cached.values = values.data();
}

const CachedEntity& ValueCache::update(Entity entity) {
  const std::uint32_t block = block_of(entity.index());
  blocks_[block].values.resize(64 * types_.size());
  blocks_[block].entities.resize(64);
  CachedEntity& cached = blocks_[block].entities[slot_of(entity.index())];
  const bool is_new = cached.entity != entity;
  if (!is_new && cached.checked == tick_) return cached;
  cached.values = blocks_[block].values.data() + slot_of(entity.index()) * types_.size();

  for (std::size_t i = 0; i < types_.size(); ++i) {
    const WrittenBlock& written = types_[i].written[block];
    if (!is_new && written.tick <= cached.checked) continue;
    CachedValue& value = cached.values[i];
    const bool is_absent = written.tick == tick_ && !has_bit(written.present, entity.index());
    const void* const now = is_absent ? nullptr : types_[i].column.find(entity);
    const bool present = now != nullptr;
    if (!present && value.version == 0) continue;
    if (present) encode(protocol.components[i], now, entity);
    const std::span<const EncodedValue> encoded(scratch_.data(), present ? scratch_.size() : 0);
    if (present && std::ranges::equal(value.encoded(), encoded)) continue;

    const bool has_handles = std::ranges::any_of(
        encoded, [](const EncodedValue& part) { return !part.handles.empty(); });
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
  if ((cached.present & protocol.owner_only) != 0) {
    const PeerId owner = owner_of(entity);
    if (std::exchange(cached.owner, owner) != owner) cached.changed = tick_;
    redact(cached, entity.index());
  }
  cached.entity = entity;
  cached.checked = tick_;
  return cached;
}

void ValueCache::prefetch_entity(Entity entity) noexcept {
  const std::uint32_t number = block_of(entity.index());
  const std::uint32_t slot = slot_of(entity.index());
  if (number >= blocks_.size() || blocks_[number].entities.empty()) return;
  CachedBlock& block = blocks_[number];
  if (std::exchange(block.located, tick_) != tick_)
    block.generations = entity_block(*world_.get(), number).generations.data();
  prefetch(block.generations + slot);
  prefetch(&block.entities[slot]);
  for (std::size_t i = 0; i < types_.size(); ++i) {
    const WrittenBlock& written = types_[i].written[number];
    if (written.tick != tick_ || !has_bit(written.present, slot)) continue;
    prefetch(written.array != nullptr ? written.array + slot * types_[i].size
                                      : types_[i].column.find(entity));
    prefetch(&block.values[slot * types_.size() + i]);
    prefetch(&block.values[slot * types_.size() + i].links);
  }
}

std::vector<Entity> ValueCache::entities() const {
  std::vector<Entity> found;
  for (const CachedBlock& block : blocks_) {
    for (const CachedEntity& cached : block.entities) {
      if (cached.entity) found.push_back(cached.entity);
    }
  }
  return found;
}

}  // namespace inlay::detail
