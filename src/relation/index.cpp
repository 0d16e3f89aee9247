#include <inlay/relation/index.hpp>

#include "core/messages.hpp"
#include "core/state.hpp"

namespace inlay::detail {

struct ColumnWatch::Progress {
  explicit Progress(Column& watched) noexcept : column(watched) {}

  Column& column;
  std::mutex mutex;
  Bookmark bookmark;
  std::vector<std::uint32_t> blocks;
};

ColumnWatch::ColumnWatch(World& world, const TypeInfo& type)
    : progress_(std::make_unique<Progress>(column_for(state_of(Internals::storage(world)), type))) {
  Column& column = progress_->column;
  require_no_loop(column.state, "starting an " + call_text("Index", type));
  column.alarms.push_back(&stale_);
  ++column.state.index_count;
  column.review();
}

ColumnWatch::~ColumnWatch() {
  Column& column = progress_->column;
  std::erase(column.alarms, &stale_);
  --column.state.index_count;
  column.review();
}

void ColumnWatch::catch_up(void (*update)(void*, std::span<const std::uint32_t>), void* self) {
  const Column& column = progress_->column;
  const std::lock_guard lock(progress_->mutex);
  if (!is_stale()) return;
  Bookmark now = progress_->bookmark;
  progress_->blocks.clear();
  changed_blocks(column.state, &column, now, progress_->blocks);
  update(self, progress_->blocks);
  progress_->bookmark = now;
  // An aliased value may change with no sign, so its index is never current.
  release_flag(stale_, column.type.aliased);
}

void check_index_access(const Storage& storage, const Grant* grant, const TypeInfo& type) {
  if (grant != nullptr) return check_beside_split(*grant, type, false, "Index");
  if (state_of(storage).lock != Lock::systems) fail_locked(storage, "Index", &type);
  fail(call_text("Index", type) +
       ": systems are running, and one of them may be writing the type. Take the index as a "
       "parameter of the system.");
}

void fail_no_index(const SystemContext& context, const TypeInfo& type) {
  fail_in_system(context,
                 "an index of " + std::string(type.name) +
                     " cannot be started on a const World. Make one from the world first.");
}

void fail_not_unique(const Storage& storage, const TypeInfo& type,
                     std::span<const Entity> entities) {
  fail(call_text("UniqueIndex", type) + ": " + describe_entity(storage, entities[0]) + " and " +
       describe_entity(storage, entities[1]) +
       " have the same key. Check contains before giving one out, or use Index.");
}

}  // namespace inlay::detail
