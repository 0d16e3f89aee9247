#include "schedule/runner.hpp"

#include <inlay/schedule/res.hpp>

#include <algorithm>
#include <cmath>

#include "schedule/binding.hpp"
#include "schedule/event_log.hpp"
#include "schedule/frame.hpp"
#include "schedule/locals.hpp"
#include "schedule/states.hpp"
#include "support/attempt.hpp"

namespace inlay::detail {
namespace {

bool has_unread_events(const SystemRecord& system) noexcept {
  return std::ranges::any_of(system.requirements.channels, [](const Channel& channel) {
    return !channel.writes &&
           channel.position < channel.queue->log.first + channel.queue->values.size();
  });
}

/// Runs a system that is due, unless one of its conditions says no, and keeps what it throws in
/// `failure`. It returns the time at which it ended, which serves as the next system's start.
Clock::time_point run_system(SystemRecord& system, Clock::time_point start) noexcept {
  system.failure = attempt([&] {
    const SystemAccess*& lone_system = state_of(*system.context.storage).lone_system;
    const SystemAccess* const outer = lone_system;
    if (system.context.runs_alone) lone_system = &system.context;
    const OnExit leave([&] {
      if (system.context.runs_alone) lone_system = outer;
    });
    if (system.of_frame) {
      for (const Channel& channel : system.requirements.channels) {
        if (channel.inbox != nullptr) channel.inbox->catch_up();
      }
    }
    if (system.on_events && !has_unread_events(system)) return;
    if (std::ranges::any_of(system.sets, &SystemRecord::holds_back)) return;
    for (const SystemRecord::Condition& condition : system.conditions) {
      system.context.locals = system.requirements.locals.data() + condition.first_local;
      if (!condition.body(system.context)) return;
    }
    system.ran = true;
    system.holds_back = false;
    system.context.locals = system.requirements.locals.data();
    system.body(system.context);
  });
  if (system.ran) {
    const std::exception_ptr thrown = attempt([&] { save_progress(system); });
    if (thrown && !system.failure) system.failure = thrown;
  }
  if (system.failure) system.last_failure = system.failure;
  const Clock::time_point end = Clock::now();
  system.recent_seconds[1] = std::exchange(system.recent_seconds[0], seconds_between(start, end));
  if (system.ran) {
    system.started = start;
    system.last = system.recent_seconds[0];
    system.total += system.last;
    ++system.runs;
  }
  return end;
}

/// The words that say why a system cannot run on a const World. Empty if it can.
std::string why_not_const(const SystemRecord& system) {
  const Requirements& requirements = system.requirements;
  if (system.transition) return "runs on a change of state";
  if (system.once) return "runs once";
  if (!requirements.locals.empty()) return "has a Local";
  if (requirements.writes_world) return "takes World&";
  if (requirements.commands) return "takes Commands&";
  if (!requirements.marks.empty()) return "has Added or Changed, for which a Tracker can stand in";
  for (const Access& access : requirements.accesses) {
    if (access.space != Access::events && !access.writes) continue;
    const std::string name = user_name_of(*access.type);
    if (access.space != Access::events) return "writes " + name;
    return access.writes ? "sends " + name
                         : "has an EventReader<" + name + ">, for which an EventTap can stand in";
  }
  return {};
}

/// The same for a schedule that counts no ticks.
std::string why_not_in_frame(const Requirements& requirements) {
  for (const Access& access : requirements.accesses) {
    if (access.space == Access::resource && access.writes &&
        same_type(*access.type, type_info<Time>)) {
      return "writes Time. Take Res<const inlay::Time>.";
    }
  }
  for (const Channel& channel : requirements.channels) {
    if (channel.writes || channel.kind->copyable) continue;
    return "reads " + user_name_of(channel.kind->queue) +
           " events, which cannot be copied. Make the type copyable.";
  }
  return {};
}

/// The world's Time, or the first if it has none, with another `dt` if one is given.
Time time_with(const World& world, std::optional<float> dt) {
  const Time* const known = world.try_resource<Time>();
  Time time = known != nullptr ? *known : Time{};
  time.dt = dt.value_or(time.dt);
  return time;
}

bool reports_systems(const State& state) noexcept {
  return state.hooks.wants(LifecycleEvent::system_finished) && !state.in_frame;
}

void announce_finished(State& state, std::string_view system) {
  if (!reports_systems(state)) return;
  run_hooks(*state.owner, {.kind = LifecycleEvent::system_finished, .system = system});
}

/// A game's two schedules must not share the default name, or each would drop the other's cursors.
ScheduleOptions with_own_name(ScheduleOptions options) {
  if (!options.counts_ticks && options.name == ScheduleOptions().name) options.name = "frame";
  return options;
}

void require_valid(float dt) {
  if (std::isfinite(dt) && dt >= 0) return;
  fail("run: dt is " + std::to_string(dt) + ". It must be a number of seconds, zero or more.");
}

}  // namespace

Runner::Runner(ScheduleOptions options)
    : options_(with_own_name(std::move(options))),
      prefix_(options_.name + '/'),
      executor_(options_.executor) {
  if (options_.name.empty() || options_.name.find('/') != std::string::npos) {
    fail("Schedule: the name \"" + options_.name + "\" is empty or has a slash. Choose another.");
  }
  if (executor_ != nullptr || options_.threads == 1) return;
  pool_ = std::make_unique<ThreadPool>(options_.threads);
  if (pool_->threads() > 1) executor_ = pool_.get();
}

void Runner::require_idle(const char* call) const {
  if (!running_) return;
  fail(std::string(call) + ": the schedule \"" + options_.name +
       "\" is running. Do this between ticks, or use run_if.");
}

SystemRegistry& Runner::edit_registry(const char* call) {
  require_idle(call);
  stages_.reset();
  bound_world_ = 0;
  return registry_;
}

SystemRecord& Runner::system(std::uint64_t id, const char* call) {
  require_idle(call);
  SystemRecord* const found = registry_.find(id);
  if (found == nullptr) fail(std::string(call) + ": this system has been removed.");
  return *found;
}

SystemRecord& Runner::edit_system(std::uint64_t id, const char* call) {
  edit_registry(call);
  return system(id, call);
}

SystemRecord& Runner::add(std::string_view name, Body body, Requirements requirements) {
  edit_registry("add");
  if (name.empty()) fail("add: a system needs a name.");
  if (const SystemRecord* const other = registry_.find_any(name)) {
    fail("add: there is already a " + describe(*other) + ". Choose another name, or remove it.");
  }
  if (const std::string reason = options_.counts_ticks ? "" : why_not_in_frame(requirements);
      !reason.empty()) {
    fail("add: the schedule \"" + options_.name + "\" counts no ticks, but system \"" +
         std::string(name) + "\" " + reason);
  }
  auto system = std::make_unique<SystemRecord>();
  system->body = std::move(body);
  system->requirements = std::move(requirements);
  system->stage = registry_.newest_stage;
  initialise(*system, name);
  return registry_.add(std::move(system));
}

SystemRecord& Runner::ensure_set(std::string_view name) {
  if (SystemRecord* const known = registry_.find_any(name)) {
    if (known->is_set) return *known;
    fail("set: there is already a " + describe(*known) + ". Choose another name.");
  }
  edit_registry("set");
  if (name.empty()) fail("set: a set needs a name.");
  auto set = std::make_unique<SystemRecord>();
  set->is_set = true;
  set->body = Body([](SystemContext&) { return true; });
  initialise(*set, name);
  return registry_.add(std::move(set));
}

StateRecord& Runner::ensure_state(const TypeInfo& type) {
  for (const auto& known : registry_.states) {
    if (same_type(*known->type, type)) return *known;
  }
  auto state = std::make_unique<StateRecord>();
  state->type = &type;
  initialise(state->reader, {});
  state->entered_key = prefix_ + "/followed";
  return *registry_.states.emplace_back(std::move(state));
}

void Runner::initialise(SystemRecord& system, std::string_view name) {
  system.id = ++systems_added_;
  system.name = name;
  system.key = prefix_ + system.name;
  system.of_frame = !options_.counts_ticks;
  system.parallel_loop.executor = executor_;
  system.parallel_loop.min_saving = options_.min_saving;
  system.context.name = system.name;
  system.context.channels = system.requirements.channels;
  system.context.runs_alone = system.requirements.writes_world;
  system.context.reads_world = system.requirements.reads_world;
  system.context.parallel_loop = &system.parallel_loop;
}

const std::vector<Stage>& Runner::stages() {
  if (!stages_) stages_ = plan_stages(registry_);
  return *stages_;
}

void Runner::run(State& state, float dt) {
  require_idle("run");
  require_unlocked(state, "run");
  require_valid(dt);
  stages();
  // A command may assign another world to this one, which would free `state`.
  const StorageRef kept(state);
  running_ = true;
  const OnExit finish([&, outer = std::exchange(state.in_frame, !options_.counts_ticks)] {
    running_ = false;
    state.in_frame = outer;
  });
  options_.counts_ticks ? run_tick(state, dt) : run_frame(state, dt);
}

void Runner::run_tick(State& state, float dt) {
  // A schedule that runs inside another's system must not end the tick, which would drop events
  // that the outer system may be reading. A frame's systems read copies.
  const bool outermost = state.schedules == state.frame_schedules;
  if (outermost) run_hooks(*state.owner, {LifecycleEvent::tick_beginning});
  const float outer_dt = std::exchange(ensure_resource<Time>(*state.owner).dt, dt);
  announce_finished(state, {});
  run_stages(state, dt);
  require_unlocked(state, "run");

  if (outermost) {
    for (const auto kind : {LifecycleEvent::tick_ending, LifecycleEvent::tick_ended,
                            LifecycleEvent::backlog_checked}) {
      run_hooks(*state.owner, {.kind = kind, .max_backlog = options_.max_backlog});
    }
  }
  auto& time = ensure_resource<Time>(*state.owner);
  ++time.tick;
  time.elapsed += static_cast<double>(dt);
  if (!outermost) time.dt = outer_dt;
}

void Runner::run_frame(State& state, float dt) {
  run_stages(state, dt);
  require_unlocked(state, "run");
  if (state.schedules != 0) return;
  // While the game is paused, no tick would drop the transient events that frames pass around.
  for (const auto& system : registry_.systems) {
    for (const Channel& channel : system->requirements.channels) {
      const TypeInfo& queue = channel.kind->queue;
      if (queue.transient && find_column(state, queue).resource != nullptr) {
        settle_queue(*state.owner, *channel.kind);
      }
    }
  }
}

void Runner::run_stages(State& state, float dt) {
  if (!registry_.states.empty()) change_states(state, dt);
  for (const Stage& stage : *stages_) {
    if (!stage.transition) run_stage(state, stage, dt);
  }
}

void Runner::change_states(State& state, float dt) {
  constexpr int most_rounds = 100;
  const auto run_transition = [&](const Transition& transition) {
    const auto stage = std::ranges::find(*stages_, transition, &Stage::transition);
    if (stage != stages_->end()) run_stage(state, *stage, dt);
  };
  const RunTransition run(run_transition);
  for (int round = 0;; ++round) {
    const StateRecord* changed = nullptr;
    for (const auto& record : registry_.states) {
      bind_if_needed(state, dt);
      if (change_state(state, *record, run)) changed = record.get();
    }
    if (changed == nullptr) return;
    if (round < most_rounds) continue;
    fail("run: the state " + std::string(changed->type->name) + " has changed more than " +
         std::to_string(most_rounds) +
         " times in one run. Its on_enter or on_exit systems ask for states in a circle.");
  }
}

void Runner::bind_if_needed(State& state, float dt) {
  const auto resets = [&] {
    const auto* const frames =
        options_.counts_ticks ? nullptr : state.owner->try_resource<FrameState>();
    return state.resets + (frames != nullptr ? frames->version : 0);
  };
  if (bound_world_ == state.id && bound_resets_ == resets()) return;
  require_unlocked(state, "run");
  bound_world_ = 0;
  if (options_.counts_ticks) ensure_resource<Time>(*state.owner).dt = dt;
  bind_systems(state, registry_, *stages_, options_);
  for (const Stage& stage : *stages_) {
    for (SystemRecord* system : stage.systems) {
      system->context.storage = &state;
      system->context.time = options_.counts_ticks ? nullptr : &frame_time_;
    }
  }
  bound_world_ = state.id;
  bound_resets_ = resets();
}

void Runner::run_stage(State& state, const Stage& stage, float dt) {
  bind_if_needed(state, dt);
  OnExit drop_commands([&] {
    for (SystemRecord* system : stage.systems) {
      if (system->commands) system->commands->discard();
    }
  });
  const std::uint32_t frames = options_.counts_ticks ? 0 : 1;
  for (const Batch& batch : stage.batches) {
    prepare_batch(state, batch);
    // An earlier system may have run ticks.
    if (frames != 0) frame_time_ = time_with(*state.owner, dt);
    ++state.schedules;
    state.frame_schedules += frames;
    const OnExit leave([&] {
      --state.schedules;
      state.frame_schedules -= frames;
    });
    std::optional<ScopedLock> lock;
    if (!batch.alone) lock.emplace(state, Lock::systems);
    // A hook that looks at the world after each system needs them to run one at a time.
    if (!reports_systems(state)) {
      run_batch(batch);
      continue;
    }
    for (SystemRecord* system : batch.systems) {
      run_serially({system});
      announce_finished(state, system->name);
    }
  }
  for (SystemRecord* system : stage.systems) {
    if (!system->commands) continue;
    if (!system->commands->empty()) {
      if (system->once) note_run_once(*system);
      system->commands->apply();
    }
    announce_finished(state, system->name);
  }
  drop_commands.cancel();
}

void Runner::run_const(State& state, std::optional<float> dt) {
  require_idle("run");
  if (dt) require_valid(*dt);
  if (state.lock == Lock::guards) fail_locked(state, "run");
  const std::vector<Stage>& planned = stages();
  for (const Stage& stage : planned) {
    for (const SystemRecord* system : stage.systems) {
      const std::string reason = why_not_const(*system);
      if (reason.empty()) continue;
      fail(
          "run: " + describe(*system) + " cannot run on a const World, because it " + reason +
          ". Call run(world, dt) on one that is not const, which runs a tick unless the schedule's "
          "counts_ticks is false.");
    }
  }

  const Time time = time_with(*state.owner, dt);
  bound_world_ = 0;
  for (const Stage& stage : planned) {
    for (SystemRecord* system : stage.systems) {
      system->context.storage = &state;
      system->context.time = &time;
      system->holds_back = system->is_set;
      system->due = !is_paused(*system) && time.tick % system->every == 0;
    }
  }
  running_ = true;
  const OnExit finish([this] { running_ = false; });
  for (const Stage& stage : planned) {
    for (const Batch& batch : stage.batches) run_batch(batch);
  }
}

void Runner::leave(State& state) {
  require_idle("leave");
  detail::require_idle(state, "leave");
  bound_world_ = 0;
  unbind_systems(state, options_.name);
}

double Runner::saving_of(const Systems& wave) const {
  double sum = 0;
  double longest = 0;
  for (const SystemRecord* system : wave) {
    // The shorter of two timings, since the operating system may have interrupted either.
    const double expected =
        system->due ? std::min(system->recent_seconds[0], system->recent_seconds[1]) : 0;
    sum += expected;
    longest = std::max(longest, expected);
  }
  return sum - std::max(longest, sum / static_cast<double>(executor_->threads()));
}

void Runner::run_batch(const Batch& batch) {
  const auto worth_sharing = [this](const Systems& wave) {
    return wave.size() > 1 && saving_of(wave) >= options_.min_saving;
  };
  if (executor_ == nullptr || std::ranges::none_of(batch.waves, worth_sharing)) {
    return run_serially(batch.systems);
  }
  for (const Systems& wave : batch.waves) {
    worth_sharing(wave) ? run_side_by_side(wave) : run_serially(wave);
  }
}

void Runner::trace_run(SystemRecord& system, std::thread::id thread) {
  if (std::exchange(system.ran, false) && trace_.is_on()) {
    trace_.add(system, registry_.stage_of(system), thread);
  }
}

void Runner::run_serially(const Systems& systems) {
  Clock::time_point now = Clock::now();
  for (SystemRecord* system : systems) {
    if (!system->due) continue;
    now = run_system(*system, now);
    trace_run(*system, std::this_thread::get_id());
    if (system->failure) std::rethrow_exception(std::exchange(system->failure, nullptr));
  }
}

void Runner::run_side_by_side(const Systems& systems) {
  const auto task = [&](std::size_t i) {
    if (!systems[i]->due) return;
    systems[i]->thread = std::this_thread::get_id();
    run_system(*systems[i], Clock::now());
  };
  executor_->run(systems.size(), Executor::Task(&task));

  // The earliest system's exception is the one thrown, whichever thread finished first.
  std::exception_ptr first;
  for (SystemRecord* system : systems) {
    const std::exception_ptr failure = std::exchange(system->failure, nullptr);
    if (!first) first = failure;
    trace_run(*system, system->thread);
  }
  if (first) std::rethrow_exception(first);
}

void fail_in_system(const SystemContext& context, const std::string& what) {
  fail("system \"" + std::string(context.name) + "\": " + what);
}

void fail_no_res(const SystemContext& context, const TypeInfo& type) {
  fail_in_system(context, "the world has no " + std::string(type.name) +
                              " resource. Add it with set_resource, or take a "
                              "std::optional<Res<T>> if it may be absent.");
}

}  // namespace inlay::detail
