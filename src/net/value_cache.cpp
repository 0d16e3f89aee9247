#include "net/value_cache.hpp"

#include <inlay/relation/hierarchy.hpp>

#include "core/prefetch.hpp"
#include "reflect/companions.hpp"

namespace inlay::detail {

void ValueCache::begin(std::uint64_t tick) {
  tick_ = tick;
  blocks_.resize(storage_.slots >> 6);
  for (std::size_t i = 0; i < types_.size(); ++i) {
    Type& type = types_[i];
    const ColumnHead& column = find_column(storage_, agreement_.components[i].held());
    if (std::exchange(type.column, &column) != &column) type.bookmark = {};
    type.written.resize(blocks_.size());
    changed_.clear();
    changed_blocks(storage_, &column, type.bookmark, changed_);
    for (const std::uint32_t block : changed_) type.written[block] = tick;
  }
}

void ValueCache::encode(const Declaration& declaration, const void* value, Entity entity) {
  const Shape& shape = declaration.shape();
  const std::vector<LinkView> links =
      shape.relation != nullptr ? links_in(shape, value) : std::vector<LinkView>();
  pieces_.resize(shape.relation != nullptr ? links.size() : 1);
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    Piece& piece = pieces_[i];
    piece.bits.clear();
    piece.handles.clear();
    if (shape.relation != nullptr) piece.handles.push_back(*links[i].target);
    declaration.codec.encode(shape.relation != nullptr ? links[i].data : value, piece);
    bytes += piece.bits.bytes().size() + 6 * piece.handles.size();
  }
  if (bytes > largest_value) {
    fail("send: the " + shape.name() + " of " + describe_entity(storage_, entity) +
         " takes more than 60000 bytes.");
  }
}

const CachedEntity& ValueCache::of(Entity entity) {
  const std::uint32_t block = block_of(entity.index());
  blocks_[block].values.resize(64 * types_.size());
  blocks_[block].entities.resize(64);
  CachedEntity& cached = blocks_[block].entities[entity.index() & 63];
  const bool is_new = std::exchange(cached.entity, entity) != entity;
  if (cached.checked == tick_) return cached;
  cached.values = blocks_[block].values.data() + (entity.index() & 63) * types_.size();

  for (std::size_t i = 0; i < types_.size(); ++i) {
    if (!is_new && types_[i].written[block] <= cached.checked) continue;
    CachedValue& value = cached.values[i];
    const bool present = has_value(*types_[i].column, entity.index());
    if (!present && value.version == 0) continue;
    if (present)
      encode(agreement_.components[i], erased_value(*types_[i].column, entity.index()), entity);
    if (present && std::ranges::equal(value.pieces(), pieces_)) continue;

    value.links.clear();
    if (present)
      pieces_.size() == 1 ? std::swap(value.single, pieces_[0]) : value.links.swap(pieces_);
    value.version = present ? ++last_version_ : 0;
    value.has_handles = std::ranges::any_of(
        value.pieces(), [](const Piece& piece) { return !piece.handles.empty(); });
    cached.present = (cached.present & ~(Word{1} << i)) | Word{present} << i;
    cached.has_handles = cached.has_handles || value.has_handles;
    cached.changed = tick_;
  }
  cached.checked = tick_;
  return cached;
}

void ValueCache::expect(Entity entity) const noexcept {
  const std::uint32_t index = entity.index();
  if (block_of(index) >= blocks_.size() || blocks_[block_of(index)].entities.empty()) return;
  const CachedBlock& block = blocks_[block_of(index)];
  prefetch(&storage_.generations[index]);
  prefetch(&block.entities[index & 63]);
  for (std::size_t i = 0; i < types_.size(); ++i) {
    if (types_[i].written[block_of(index)] != tick_ || !has_value(*types_[i].column, index))
      continue;
    prefetch(erased_value(*types_[i].column, index));
    prefetch(&block.values[(index & 63) * types_.size() + i]);
    prefetch(&block.values[(index & 63) * types_.size() + i].links);
  }
}

std::vector<Entity> ValueCache::holders() const {
  std::vector<Entity> found;
  for (std::uint32_t block = 0; block < blocks_.size(); ++block) {
    Word slots = 0;
    for (const Type& type : types_) slots |= presence(*type.column, block);
    for (const std::uint32_t slot : SetBits(slots))
      found.push_back(storage_.entity_at(block << 6 | slot));
  }
  return found;
}

}  // namespace inlay::detail
