#include <inlay/relation/index.hpp>

#include "core/messages.hpp"
#include "core/state.hpp"
#include "support/text.hpp"

namespace inlay::detail {

struct ColumnWatch::Pending {
  Pending(Column& watched, bool& stale) noexcept : column(watched), changed(watched.state, stale) {}

  Column& column;
  std::mutex mutex;
  ChangedSlots changed;
};

ColumnWatch::ColumnWatch(World& world, const TypeInfo& type,
                         std::initializer_list<const TypeInfo*> required)
    : pending_(std::make_unique<Pending>(column_for(state_of(world), type), stale_)) {
  Column& column = pending_->column;
  require_no_loop(column.state, "starting an " + call_text("Index", type));
  pending_->changed.reserve_pages(column.directory.size());
  mark_all_changed();
  for (const TypeInfo* each : required) {
    Column& other = column_for(column.state, *each);
    other.requiring_indexes.reserve(other.requiring_indexes.size() + required.size());
    pending_->changed.required.push_back(&other);
  }
  column.indexes.push_back(&pending_->changed);
  for (ColumnHead* other : pending_->changed.required) {
    column_of(*other).requiring_indexes.push_back(&pending_->changed);
    column_of(*other).update_flags();
  }
  ++column.state.index_count;
  column.update_flags();
}

ColumnWatch::~ColumnWatch() {
  Column& column = pending_->column;
  std::erase(column.indexes, &pending_->changed);
  for (ColumnHead* other : pending_->changed.required) {
    std::erase(column_of(*other).requiring_indexes, &pending_->changed);
    column_of(*other).update_flags();
  }
  --column.state.index_count;
  column.update_flags();
}

void ColumnWatch::mark_all_changed() noexcept {
  const Column& column = pending_->column;
  column.blocks.each(
      [&](std::uint32_t block) { pending_->changed.add(block, presence(column, block)); });
}

void ColumnWatch::catch_up(void (*update)(void*, std::uint32_t, Word), void* self) {
  Column& column = pending_->column;
  const std::lock_guard lock(pending_->mutex);
  if (!is_stale()) return;
  column.interrupt_writers();
  if (column.type.aliased) mark_all_changed();
  pending_->changed.drain([&](std::uint32_t block, Word slots) { update(self, block, slots); });
  // An aliased value may be written without the world knowing, so its index is never current.
  release_flag(stale_, column.type.aliased);
}

void check_index_access(const Storage& storage, const SystemAccess* access, const char* name,
                        const TypeInfo& type) {
  if (access != nullptr) return check_inside_par_each(*access, type, false, name);
  if (state_of(storage).lock != Lock::systems) fail_locked(storage, name, &type);
  fail(call_text(name, type) +
       ": systems are running, and one of them may be writing the type. Take the " +
       in_lower_case(name) + " as a parameter of the system.");
}

void fail_no_index(const SystemContext& context, const char* what, const TypeInfo& type) {
  fail_in_system(context,
                 std::string(what) + " of " + std::string(type.name) +
                     " cannot be started on a const World. Make one from the world first.");
}

void fail_not_unique(const Storage& storage, const TypeInfo& type, const EntitySet& sharing) {
  const EntityList entities = sharing.list();
  fail(call_text("UniqueIndex", type) + ": " + describe_entity(storage, entities[0]) + " and " +
       describe_entity(storage, entities[1]) +
       " have the same key. Check contains before giving one out, or use Index.");
}

}  // namespace inlay::detail
