#include <inlay/relation/detail/entity_set.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <vector>

namespace inlay::detail {

/// A sorted list of entities. Up to four are kept inline. More are cut into chunks, so that an
/// insertion or a removal moves few entities.
struct EntitySet::Many {
  static constexpr std::size_t chunk_capacity = 256;

  /// Never empty.
  using Chunk = std::vector<Entity>;
  /// By the lowest index that belongs in each, which is zero for the first.
  using Chunks = std::map<std::uint32_t, Chunk>;

  Chunks::iterator chunk_for(Entity entity) noexcept {
    const std::uint32_t index = entity.index();
    const bool is_recent = index >= recent->first && (index <= recent->second.back().index() ||
                                                      recent == std::prev(chunks.end()));
    if (!is_recent) recent = std::prev(chunks.upper_bound(index));
    return recent;
  }

  static auto place_in(Chunk& chunk, Entity entity) noexcept {
    return std::ranges::lower_bound(chunk, entity.index(), {}, &Entity::index);
  }

  /// The chunk in which the entity belongs. A full one is first cut in half.
  Chunk& make_room_for(Entity entity) {
    Chunk& chunk = chunk_for(entity)->second;
    if (chunk.size() < chunk_capacity) return chunk;
    const auto half = chunk.begin() + chunk_capacity / 2;
    chunks.emplace(half->index(), Chunk(half, chunk.end()));
    chunk.erase(half, chunk.end());
    return chunk_for(entity)->second;
  }

  /// Each returns the lowest entity afterwards.
  Entity insert(Entity entity) {
    if (chunks.empty() && size < few.size()) {
      const std::span<Entity> entities(few.data(), ++size);
      entities.back() = entity;
      std::ranges::sort(entities, {}, &Entity::index);
      return few.front();
    }
    if (chunks.empty()) recent = chunks.emplace(0, Chunk(few.begin(), few.end())).first;
    Chunk& chunk = make_room_for(entity);
    chunk.insert(place_in(chunk, entity), entity);
    ++size;
    return chunks.begin()->second.front();
  }

  Entity erase(Entity entity) noexcept {
    if (chunks.empty()) {
      size -= std::ranges::remove(std::span(few).first(size), entity).size();
      return few.front();
    }
    const auto chunk = chunk_for(entity);
    chunk->second.erase(place_in(chunk->second, entity));
    if (chunk->second.empty()) {
      // The first chunk must keep its key of zero, so it takes over the second's entities.
      const auto gone = chunk == chunks.begin() ? std::next(chunk) : chunk;
      chunk->second.swap(gone->second);
      chunks.erase(gone);
      recent = chunks.begin();
    }
    --size;
    return chunks.begin()->second.front();
  }

  std::size_t size = 0;
  /// The entities, until they no longer fit. That saves two allocations for a typical cell of a
  /// grid.
  std::array<Entity, 4> few;
  Chunks chunks;
  /// The chunk that was last looked up. A loop changes entities in index order, so the next lookup
  /// often wants the same one.
  Chunks::iterator recent;
};

void EntitySet::Delete::operator()(Many* many) const noexcept { delete many; }

std::size_t EntitySet::size_of_many() const noexcept { return many_->size; }

template <class Visit>
void EntitySet::for_each(Visit visit) const {
  if (!many_) {
    if (first_) visit(first_);
  } else if (many_->chunks.empty()) {
    for (const Entity entity : std::span(many_->few).first(many_->size)) visit(entity);
  } else {
    for (const auto& [lowest, chunk] : many_->chunks) {
      for (const Entity entity : chunk) visit(entity);
    }
  }
}

EntityList EntitySet::list() const {
  EntityList list;
  for_each([&](Entity entity) { list.push_back(entity); });
  return list;
}

void EntitySet::copy_indices(std::uint32_t* to) const noexcept {
  for_each([&](Entity entity) { *to++ = entity.index(); });
}

void EntitySet::insert(Entity entity) {
  if (!many_) many_.reset(new Many{1, {first_}, {}, {}});
  first_ = many_->insert(entity);
}

void EntitySet::erase(Entity entity) noexcept { first_ = many_->erase(entity); }

}  // namespace inlay::detail
