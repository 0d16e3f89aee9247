#include "schedule/binding.hpp"

#include <algorithm>

#include "schedule/event_log.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

/// The key of the system that a change mark belongs to. Empty for any other column.
std::string_view owner_of(const Column& mark) noexcept {
  const std::string_view prefix = system_mark_prefix(mark.type.lost_on_write);
  if (mark.followed == nullptr || !mark.type.name.starts_with(prefix)) return {};
  return mark.type.name.substr(prefix.size());
}

void bind_system(State& state, SystemRecord& system) {
  World& world = *state.owner;
  if (system.requirements.commands) system.commands.emplace(world);
  system.context.commands = system.commands ? &*system.commands : nullptr;

  for (const auto setup : system.requirements.setups) setup(world);

  system.marks.clear();
  for (const TypeInfo* mark : system.requirements.marks) {
    const std::string name = std::string(system_mark_prefix(mark->lost_on_write)) + system.key;
    system.marks.push_back(&ensure_mark(state, *mark->follows, {name, mark->lost_on_write}));
  }
  system.context.marks = system.marks;

  for (Channel& channel : system.requirements.channels) {
    channel.events = channel.log = &open_queue(world, *channel.kind);
    channel.runtime = &open_runtime(world, *channel.kind);
    channel.column = &find_column(state, *channel.kind->queue.type);
    if (channel.writes) continue;
    const bool first_reader = channel.log->cursors.empty();
    cursor_of(channel, system.key);
    if (first_reader) gather_notices(world, *channel.kind);
  }
}

/// Drops each cursor, mark and timer whose key starts with `prefix`, unless `keeps(key, uses)` is
/// true. `uses(system)` says whether a system still needs that cursor, mark or timer.
template <class Keeps>
void drop_unused(State& state, std::string_view prefix, Keeps keeps) {
  for (const auto& column : state.columns) {
    auto* const log = is_queue(column->type) ? edit_resource_in<EventLog>(*column) : nullptr;
    if (log == nullptr) continue;
    const auto reads = [&](const SystemRecord& system) {
      return std::ranges::any_of(system.requirements.channels, [&](const Channel& channel) {
        return !channel.writes && channel.log == log;
      });
    };
    std::erase_if(log->cursors, [&](const EventCursor& cursor) {
      return cursor.reader.starts_with(prefix) && !keeps(cursor.reader, reads);
    });
  }
  run_hooks(*state.owner, {LifecycleEvent::readers_changed});

  for (const auto& column : state.columns) {
    const auto uses = [&](const SystemRecord& system) {
      return std::ranges::count(system.marks, column.get()) != 0;
    };
    const std::string_view key = owner_of(*column);
    if (key.starts_with(prefix) && !keeps(key, uses)) clear_marks(*column);
  }

  if (auto* const timers = state.owner->try_edit_resource<Timers>()) {
    std::erase_if(timers->timers, [&](const Timers::Timer& timer) {
      return timer.system.starts_with(prefix) &&
             !keeps(timer.system, [](const SystemRecord& system) { return system.every > 1; });
    });
  }
}

/// For a system with an `every`: returns whether it is due, and if so sets its timer to the next
/// multiple. A timer that is more than one period ahead is stale, and does not hold the system
/// back.
bool advance_timer(World& world, const SystemRecord& system, std::uint64_t tick) {
  const auto find = [&](auto& timers) {
    return std::ranges::lower_bound(timers, system.key, {}, &Timers::Timer::system);
  };
  if (const auto* const known = world.try_resource<Timers>()) {
    const auto timer = find(known->timers);
    if (timer != known->timers.end() && timer->system == system.key && tick < timer->tick &&
        timer->tick - tick <= system.every) {
      return false;
    }
  }
  auto& timers = ensure_resource<Timers>(world).timers;
  auto timer = find(timers);
  if (timer == timers.end() || timer->system != system.key) {
    timer = timers.insert(timer, {system.key, 0});
  }
  timer->tick = (tick / system.every + 1) * system.every;
  return true;
}

void prepare_channels(World& world, SystemRecord& system, std::uint64_t tick) {
  bool sends = false;
  for (Channel& channel : system.requirements.channels) {
    channel.expected_id = 0;
    sends = sends || channel.writes;
    if (channel.writes) continue;
    channel.position = cursor_of(channel, system.key).position;
    if (!channel.kind->source.is_notice) continue;
    // The range is reserved here, so that ranges go out in the order of the systems, and not in
    // that of the observers that send the notices.
    channel.log->next_notice_id = reserve_range(world).counter + 1;
    channel.column->resource_dirty = true;
    gather_notices(world, *channel.kind);
  }
  if (!sends) return;
  system.context.next = {reserve_range(world), {}, tick, 0};
  system.context.end_id = system.context.next.id.counter + EventIds::range;
}

}  // namespace

void bind_systems(State& state, const SystemRegistry& registry, const std::vector<Stage>& stages,
                  std::string_view prefix) {
  for (const Stage& stage : stages) {
    for (SystemRecord* system : stage.systems) bind_system(state, *system);
  }
  // A name that this schedule never had may belong to another schedule of the same name.
  drop_unused(state, prefix, [&](std::string_view key, auto uses) {
    const std::string_view name = key.substr(prefix.size());
    const SystemRecord* const system = registry.find(name);
    return system != nullptr ? uses(*system) : !registry.removed.contains(name);
  });
}

void unbind_systems(State& state, std::string_view prefix) {
  drop_unused(state, prefix, [](std::string_view, auto) { return false; });
}

void prepare_batch(State& state, const Batch& batch) {
  World& world = *state.owner;
  const std::uint64_t tick = tick_of(world);
  for (SystemRecord* system : batch.systems) {
    system->due = !system->paused && (system->every == 1 || advance_timer(world, *system, tick));
    if (!system->requirements.channels.empty()) prepare_channels(world, *system, tick);
  }
  for (const SystemRecord* system : batch.systems) {
    for (ColumnHead* mark : system->marks) open_marks(column_of(*mark));
  }
}

void save_progress(SystemRecord& system) {
  for (Channel& channel : system.requirements.channels) {
    if (channel.writes) continue;
    std::uint64_t& position = cursor_of(channel, system.key).position;
    if (std::exchange(position, channel.position) != channel.position) {
      raise_flag(channel.column->resource_dirty);
    }
  }
  if (system.failure) return;
  for (ColumnHead* mark : system.marks) {
    if (system.requirements.writes_world) open_marks(column_of(*mark));
    set_marks(column_of(*mark));
  }
}

}  // namespace inlay::detail
