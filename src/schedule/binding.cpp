#include "schedule/binding.hpp"

#include <algorithm>

#include "schedule/event_log.hpp"
#include "schedule/frame.hpp"
#include "schedule/locals.hpp"
#include "schedule/marks.hpp"

namespace inlay::detail {
namespace {

/// The key of the system that a change mark belongs to. Empty for any other column.
std::string_view owner_of(const Column& mark) noexcept {
  for (const bool of_frame : {false, true}) {
    const std::string_view prefix = system_mark_prefix(mark.type.lost_on_write, of_frame);
    if (mark.followed != nullptr && mark.type.name.starts_with(prefix)) {
      return mark.type.name.substr(prefix.size());
    }
  }
  return {};
}

void bind_system(State& state, SystemRecord& system, std::size_t max_backlog) {
  World& world = *state.owner;
  if (system.requirements.commands) system.commands.emplace(world);
  system.context.commands = system.commands ? &*system.commands : nullptr;

  for (const auto setup : system.requirements.setups) setup(world);
  bind_locals(state, system);

  system.marks.clear();
  for (const TypeInfo* mark : system.requirements.marks) {
    const std::string name =
        std::string(system_mark_prefix(mark->lost_on_write, system.of_frame)) + system.key;
    system.marks.push_back(
        &ensure_mark(state, *mark->follows, {name, mark->lost_on_write, system.of_frame}));
  }
  system.context.marks = system.marks;

  for (Channel& channel : system.requirements.channels) {
    if (system.of_frame && !channel.writes) {
      bind_inbox(world, channel, system.key, max_backlog);
      continue;
    }
    channel.queue = &open_queue(world, *channel.kind);
    channel.runtime = &open_runtime(world, *channel.kind);
    channel.column = &find_column(state, channel.kind->queue);
    if (channel.writes) continue;
    const bool first_reader = channel.queue->log.cursors.empty();
    cursor_of(channel, system.key);
    if (first_reader) gather_notices(world, *channel.kind);
  }
}

// Each of these drops what a world keeps for a system if `drops(key, uses)` is true. `key` is the
// system's, and `uses(system)` says whether a system still needs that very thing.

template <class Drops>
void drop_cursors(State& state, const Drops& drops) {
  for (const auto& column : state.columns) {
    auto* const queue = is_queue(column->type) ? edit_resource_in<Queue>(*column) : nullptr;
    if (queue == nullptr) continue;
    const auto reads = [&](const SystemRecord& system) {
      return std::ranges::any_of(system.requirements.channels, [&](const Channel& channel) {
        return !channel.writes && channel.queue == queue;
      });
    };
    std::erase_if(queue->log.cursors,
                  [&](const EventCursor& cursor) { return drops(cursor.reader, reads); });
  }
  run_hooks(*state.owner, {LifecycleEvent::readers_changed});
}

template <class Drops>
void drop_inboxes(World& world, FrameState& frames, const Drops& drops) {
  for (auto at = frames.inboxes.begin(); at != frames.inboxes.end();) {
    const auto reads = [&](const SystemRecord& system) {
      return std::ranges::count(system.requirements.channels, at->get(), &Channel::inbox) != 0;
    };
    if (drops((*at)->reader(), reads)) {
      (*at)->forget_marks(world);
      at = frames.inboxes.erase(at);
      ++frames.version;
    } else {
      ++at;
    }
  }
}

template <class Drops>
void drop_timers(Timers& timers, const Drops& drops) {
  std::erase_if(timers.timers, [&](const Timers::Timer& timer) {
    return drops(timer.system, [](const SystemRecord& system) { return system.every > 1; });
  });
}

/// All of those, marks and Locals. A frame schedule must leave the world's state alone.
template <class Drops>
void drop_unused(State& state, bool only_transient, const Drops& drops) {
  World& world = *state.owner;
  if (!only_transient) {
    drop_cursors(state, drops);
    if (auto* const timers = world.try_edit_resource<Timers>()) drop_timers(*timers, drops);
  }
  if (auto* const frames = world.try_edit_resource<FrameState>()) {
    drop_inboxes(world, *frames, drops);
    drop_timers(frames->timers, drops);
  }
  for (const auto& column : state.columns) {
    if (only_transient && !column->type.transient) continue;
    const auto uses = [&](const SystemRecord& system) {
      return std::ranges::count(system.marks, column.get()) != 0;
    };
    if (drops(owner_of(*column), uses)) clear_marks(*column);
  }
  // By position, because a Local's destructor may call the world.
  for (std::size_t i = 0; i < state.columns.size(); ++i) {  // NOLINT(modernize-loop-convert)
    Column& column = *state.columns[i];
    if (column.resource == nullptr || (only_transient && !column.type.transient)) continue;
    const auto uses = [&](const SystemRecord& system) {
      return std::ranges::count(system.requirements.locals, &column, &LocalSlot::column) != 0;
    };
    if (drops(system_of_local(column), uses)) remove_resource(state, column.type);
  }
}

/// For a system with an `every`: returns whether it is due, and if so sets its timer to the next
/// multiple. A timer that is more than one period ahead is stale, and does not hold the system
/// back.
bool advance_timer(World& world, const SystemRecord& system, std::uint64_t tick) {
  const auto find = [&](auto& timers) {
    return std::ranges::lower_bound(timers, system.key, {}, &Timers::Timer::system);
  };
  Timers* const of_frames = system.of_frame ? &ensure_resource<FrameState>(world).timers : nullptr;
  if (const auto* const known = system.of_frame ? of_frames : world.try_resource<Timers>()) {
    const auto timer = find(known->timers);
    if (timer != known->timers.end() && timer->system == system.key && tick < timer->tick &&
        timer->tick - tick <= system.every) {
      return false;
    }
  }
  auto& timers = (system.of_frame ? *of_frames : ensure_resource<Timers>(world)).timers;
  auto timer = find(timers);
  if (timer == timers.end() || timer->system != system.key) {
    timer = timers.insert(timer, {system.key, 0});
  }
  timer->tick = (tick / system.every + 1) * system.every;
  return true;
}

void store_positions(SystemRecord& system) {
  for (Channel& channel : system.requirements.channels) {
    if (channel.writes) continue;
    std::uint64_t& position = cursor_of(channel, system.key).position;
    if (std::exchange(position, channel.position) != channel.position) {
      raise_flag(channel.column->resource_dirty);
    }
  }
}

}  // namespace

void prepare_channels(World& world, SystemRecord& system, std::uint64_t tick) {
  bool sends = false;
  bool sends_state = false;
  for (Channel& channel : system.requirements.channels) {
    channel.expected_id = 0;
    sends = sends || channel.writes;
    sends_state = sends_state || (channel.writes && !channel.kind->queue.transient);
    if (channel.writes) continue;
    channel.position = cursor_of(channel, system.key).position;
    if (channel.inbox != nullptr) channel.inbox->prepare(world);
    if (channel.inbox != nullptr || !channel.kind->source.is_notice) continue;
    // The range is reserved here, so that ranges go out in the order of the systems, and not in
    // that of the observers that send the notices.
    channel.queue->log.next_notice_id = reserve_range(world).counter + 1;
    channel.column->resource_dirty = true;
    gather_notices(world, *channel.kind);
  }
  if (!sends) return;
  const EventId first = system.of_frame && !sends_state ? take_frame_ids(world, EventIds::range)
                                                        : reserve_range(world);
  system.context.next = {first, {}, tick, 0};
  system.context.end_id = system.context.next.id.counter + EventIds::range;
}

void bind_systems(State& state, const SystemRegistry& registry, const std::vector<Stage>& stages,
                  const ScheduleOptions& options) {
  for (const Stage& stage : stages) {
    for (SystemRecord* system : stage.systems) {
      if (!system->is_set) bind_system(state, *system, options.max_backlog);
    }
  }
  for (const auto& set : registry.sets) bind_system(state, *set, options.max_backlog);
  for (const auto& each : registry.states) bind_system(state, each->reader, options.max_backlog);

  const std::string prefix = options.name + '/';
  for (const auto& column : state.columns) {
    const std::string_view key = system_of_local(*column);
    if (column->resource == nullptr || !options.counts_ticks || !key.starts_with(prefix)) continue;
    // A system that was removed and added again may be quite another.
    const SystemRecord* const system = registry.find_any(key.substr(prefix.size()));
    if (system != nullptr && !registry.removed.contains(system->name))
      require_same_type(*system, *column);
  }
  // A name that this schedule never had may belong to another schedule of the same name.
  drop_unused(state, !options.counts_ticks, [&](std::string_view key, auto uses) {
    if (!key.starts_with(prefix)) return false;
    const std::string_view name = key.substr(prefix.size());
    const SystemRecord* const system = registry.find_any(name);
    return system != nullptr ? !uses(*system) : registry.removed.contains(name);
  });
}

void unbind_systems(State& state, const std::string& schedule) {
  drop_unused(state, false, [prefix = schedule + '/'](std::string_view key, auto) {
    return key.starts_with(prefix);
  });
}

void prepare_batch(State& state, const Batch& batch) {
  World& world = *state.owner;
  const std::uint64_t tick = tick_of(world);
  for (SystemRecord* system : batch.systems) {
    if (!system->requirements.locals.empty()) open_locals(state, *system);
    const bool is_over = system->once && has_run_once(*system);
    system->holds_back = system->is_set;
    system->due = !is_over && !is_paused(*system) &&
                  (system->every == 1 || advance_timer(world, *system, tick));
    if (!system->requirements.channels.empty()) prepare_channels(world, *system, tick);
    // Events must not wait for a system that will never read them.
    if (is_over) skip_events(*system);
  }
  for (const SystemRecord* system : batch.systems) {
    for (ColumnHead* mark : system->marks) open_marks(column_of(*mark));
  }
}

bool skip_events(SystemRecord& system) {
  bool any = false;
  for (Channel& channel : system.requirements.channels) {
    if (channel.writes) continue;
    if (channel.inbox != nullptr) channel.inbox->catch_up();
    const std::uint64_t end = channel.queue->log.first + channel.queue->values.size();
    any = std::exchange(channel.position, end) != end || any;
  }
  store_positions(system);
  return any;
}

void save_progress(SystemRecord& system) {
  store_positions(system);
  if (system.failure) return;
  // With commands pending, the run counts only when they are applied.
  if (system.once && (!system.commands || system.commands->empty())) note_run_once(system);
  for (ColumnHead* mark : system.marks) {
    if (system.requirements.writes_world) open_marks(column_of(*mark));
    set_marks(column_of(*mark));
  }
}

}  // namespace inlay::detail
