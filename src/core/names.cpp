#include "core/names.hpp"

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

std::size_t hash_name(std::string_view name) noexcept {
  return std::hash<std::string_view>()(name) | 1;
}

}  // namespace

std::string_view name_of(const Storage& storage, Entity entity) noexcept {
  const ColumnHead& names = column_of<Name>(storage);
  if (!holds(storage, names, entity)) return {};
  return value_at<const Name>(names, entity.index()).text;
}

template <class Visit>
void NameIndex::search(const Storage& storage, std::string_view name, Visit visit) {
  const ColumnHead& names = column_of<Name>(storage);
  const std::lock_guard lock(mutex_);
  ChangeCursor now = cursor_;
  changed_.clear();
  ColumnView(names).changed_blocks(now, changed_);
  for (const std::uint32_t block : changed_) refresh(names, block);
  cursor_ = now;

  const std::size_t hash = hash_name(name);
  for (auto at = entries_.lower_bound({hash, 0}); at != entries_.end() && at->first == hash; ++at) {
    if (value_at<const Name>(names, at->second).text != name) continue;
    if (!visit(storage.entity_at(at->second))) return;
  }
}

Entity NameIndex::find(const Storage& storage, std::string_view name) {
  Entity found;
  search(storage, name, [&](Entity entity) {
    found = entity;
    return false;
  });
  return found;
}

std::vector<Entity> NameIndex::find_all(const Storage& storage, std::string_view name) {
  std::vector<Entity> found;
  search(storage, name, [&](Entity entity) {
    found.push_back(entity);
    return true;
  });
  return found;
}

void NameIndex::clear() {
  const std::lock_guard lock(mutex_);
  blocks_ = decltype(blocks_)();
  entries_.clear();
  changed_ = decltype(changed_)();
  cursor_ = {};
}

void NameIndex::refresh(const ColumnHead& names, std::uint32_t block) {
  Hashes& hashes = blocks_[block];
  for (std::uint32_t slot = 0; slot < 64; ++slot) {
    const std::uint32_t index = block << 6 | slot;
    const std::size_t hash =
        has_value(names, index) ? hash_name(value_at<const Name>(names, index).text) : 0;
    if (hash == hashes[slot]) continue;
    if (hash != 0) entries_.emplace(hash, index);
    entries_.erase({std::exchange(hashes[slot], hash), index});
  }
  if (presence(names, block) == 0) blocks_.erase(block);
}

}  // namespace detail

std::string_view World::name(Entity entity) const noexcept {
  return detail::name_of(*storage_, entity);
}

void World::set_name(Entity entity, std::string_view name) {
  detail::require_unlocked(*storage_, "set_name");
  if (!alive(entity)) detail::fail_dead(*storage_, entity, "set_name");
  if (name.empty()) {
    remove<detail::Name>(entity);
  } else {
    set(entity, detail::Name{std::string(name)});
  }
}

Entity World::find(std::string_view name) const {
  return detail::state_of(*storage_).names.find(*storage_, name);
}

}  // namespace inlay
