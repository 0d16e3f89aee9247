#include <inlay/relation/detail/entity_set.hpp>

#include <algorithm>
#include <vector>

namespace inlay::detail {

/// A sorted list, cut into chunks so that an insertion or a removal moves few entities.
struct EntitySet::Many {
  static constexpr std::size_t chunk_capacity = 256;

  struct Chunk {
    /// No index in this chunk is lower, and all in earlier chunks are. Unused in the first chunk.
    std::uint32_t floor = 0;
    /// Never empty.
    std::vector<Entity> entities;
  };

  using Chunks = std::vector<Chunk>;

  Chunks::iterator chunk_for(Entity entity) noexcept {
    return std::ranges::upper_bound(chunks.begin() + 1, chunks.end(), entity.index(), {},
                                    &Chunk::floor) -
           1;
  }

  static auto place_in(Chunk& chunk, Entity entity) noexcept {
    return std::ranges::lower_bound(chunk.entities, entity.index(), {}, &Entity::index);
  }

  /// Moves the upper half of a full chunk to a new one.
  void split(Chunks::iterator full) {
    const auto half = full->entities.begin() + chunk_capacity / 2;
    const auto upper = chunks.insert(full + 1, Chunk{half->index(), {half, full->entities.end()}});
    (upper - 1)->entities.resize(chunk_capacity / 2);
  }

  std::size_t size = 0;
  Chunks chunks;
};

void EntitySet::Delete::operator()(Many* many) const noexcept { delete many; }

std::size_t EntitySet::size_of_many() const noexcept { return many_->size; }

EntityList EntitySet::list() const {
  EntityList list;
  if (many_) {
    for (const Many::Chunk& chunk : many_->chunks) {
      for (const Entity entity : chunk.entities) list.push_back(entity);
    }
  } else if (first_) {
    list.push_back(first_);
  }
  return list;
}

void EntitySet::insert(Entity entity) {
  if (!many_) {
    auto many = std::make_unique<Many>();
    std::vector<Entity>& entities = many->chunks.emplace_back().entities;
    entities.reserve(4);
    entities.push_back(first_);
    many->size = 1;
    many_.reset(many.release());
  }
  auto chunk = many_->chunk_for(entity);
  if (chunk->entities.size() == Many::chunk_capacity) {
    many_->split(chunk);
    chunk = many_->chunk_for(entity);
  }
  chunk->entities.insert(Many::place_in(*chunk, entity), entity);
  ++many_->size;
  first_ = many_->chunks.front().entities.front();
}

void EntitySet::erase(Entity entity) noexcept {
  const auto chunk = many_->chunk_for(entity);
  // Two with one index are never both here: a slot is taken out before it is filed again.
  chunk->entities.erase(Many::place_in(*chunk, entity));
  if (chunk->entities.empty()) many_->chunks.erase(chunk);
  --many_->size;
  first_ = many_->chunks.front().entities.front();
}

}  // namespace inlay::detail
