#include "core/names.hpp"

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay {
namespace detail {
namespace {

std::uint32_t hash_name(std::string_view name) noexcept {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(name)) | 1U << 31;
}

std::uint64_t name_entry(std::uint32_t hash, std::uint32_t index) noexcept {
  return std::uint64_t{hash} << 32 | index;
}

}  // namespace

std::string_view name_of(const Storage& storage, Entity entity) noexcept {
  const ColumnHead& names = column_of<Name>(storage);
  if (!holds(storage, names, entity)) return {};
  return value_at<const Name>(names, entity.index()).text;
}

template <class Visit>
void NameIndex::search(const Storage& storage, std::string_view name, Visit visit) {
  Column& names = column_of(column_of<Name>(storage));
  if (names.open_segments == 0) return;
  if (acquire_flag(stale_)) catch_up(names);
  if (size_ == 0) return;

  const std::uint32_t hash = hash_name(name);
  const std::uint64_t first = name_entry(hash, 0);
  const Bucket& bucket = bucket_of(first);
  for (auto at = bucket.lower_bound(first); at != bucket.end() && *at >> 32 == hash; ++at) {
    const auto index = static_cast<std::uint32_t>(*at);
    if (value_at<const Name>(names, index).text == name && !visit(storage.entity_at(index))) return;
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
  if (watched_ == nullptr) return;
  std::erase(watched_->indexes, changed_.get());
  std::exchange(watched_, nullptr)->update_flags();
  changed_.reset();
  hashes_ = decltype(hashes_)();
  buckets_ = decltype(buckets_)();
  size_ = 0;
  stale_ = true;
}

void NameIndex::catch_up(Column& names) {
  const std::lock_guard lock(mutex_);
  if (!acquire_flag(stale_)) return;
  if (watched_ == nullptr) {
    changed_ = std::make_unique<ChangedSlots>(names.state, stale_);
    changed_->reserve_pages(names.directory.size());
    names.blocks.each([&](std::uint32_t block) { changed_->add(block, presence(names, block)); });
    names.indexes.push_back(changed_.get());
    // Not update_flags, which writes what other readers of a const world may be reading. The rest
    // of the flags stay as they are, since a Name is not simple.
    names.watched = true;
    watched_ = &names;
  }
  changed_->drain([&](std::uint32_t block, Word slots) { refresh(names, block, slots); });
  release_flag(stale_, false);
}

void NameIndex::refresh(const Column& names, std::uint32_t block, Word slots) {
  if (block >= hashes_.size()) hashes_.resize(block + 1);
  if (!hashes_[block]) hashes_[block] = std::make_unique<Hashes>();
  const Word present = presence(names, block);
  for (const std::uint32_t slot : SetBits(slots)) {
    const std::uint32_t index = index_at(block, slot);
    const std::uint32_t hash =
        has_bit(present, slot) ? hash_name(value_at<const Name>(names, index).text) : 0;
    std::uint32_t& listed = (*hashes_[block])[slot];
    if (hash == listed) continue;
    if (hash != 0) {
      if (size_ >= 2 * buckets_.size()) grow();
      const std::uint64_t entry = name_entry(hash, index);
      // The hint suits entities that are given one name in the order of their indices.
      bucket_of(entry).insert(bucket_of(entry).end(), entry);
      ++size_;
    }
    if (listed != 0) size_ -= bucket_of(name_entry(listed, index)).erase(name_entry(listed, index));
    listed = hash;
  }
  if (present == 0) hashes_[block].reset();
}

void NameIndex::grow() {
  const std::size_t count = std::max<std::size_t>(2 * buckets_.size(), 8);
  for (Bucket& old : std::exchange(buckets_, std::vector<Bucket>(count))) {
    while (!old.empty()) {
      Bucket& bucket = bucket_of(*old.begin());
      bucket.insert(bucket.end(), old.extract(old.begin()));
    }
  }
}

NameIndex::Bucket& NameIndex::bucket_of(std::uint64_t entry) noexcept {
  return buckets_[static_cast<std::size_t>(entry >> 32) & (buckets_.size() - 1)];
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
