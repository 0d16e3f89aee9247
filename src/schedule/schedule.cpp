#include <inlay/schedule/schedule.hpp>

#include "schedule/runner.hpp"
#include "schedule/states.hpp"

namespace inlay {

using detail::fail;

Schedule::Schedule(ScheduleOptions options)
    : runner_(std::make_unique<detail::Runner>(std::move(options))) {}

Schedule::Schedule(Schedule&& other) noexcept = default;
Schedule& Schedule::operator=(Schedule&& other) noexcept = default;
Schedule::~Schedule() = default;

detail::Runner& Schedule::runner() const {
  if (!runner_) fail("this schedule has been moved from. Use the one that it was moved to.");
  return *runner_;
}

System Schedule::add_body(std::string_view name, detail::Body body,
                          detail::Requirements requirements) {
  return {runner(), runner().add(name, std::move(body), std::move(requirements)).id};
}

void Schedule::add_stage(std::string_view name) {
  detail::SystemRegistry& registry = runner().edit_registry("add_stage");
  if (!name.empty() && !registry.first_stage_named && registry.systems.empty())
    registry.stages.clear();
  registry.insert_stage("add_stage", name, registry.stages.size());
}

void Schedule::add_stage_before(std::string_view name, std::string_view other) {
  const char* const call = "add_stage_before";
  detail::SystemRegistry& registry = runner().edit_registry(call);
  registry.insert_stage(call, name, registry.find_stage(call, other));
}

void Schedule::add_stage_after(std::string_view name, std::string_view other) {
  const char* const call = "add_stage_after";
  detail::SystemRegistry& registry = runner().edit_registry(call);
  registry.insert_stage(call, name, registry.find_stage(call, other) + 1);
}

SystemSet Schedule::set(std::string_view name) {
  return SystemSet({runner(), runner().ensure_set(name).id});
}

void Schedule::add_state_type(detail::StateValue first, const detail::QueueKind& requests) {
  runner().edit_registry("add_state");
  const std::string type(first.type->name);
  if (!runner().counts_ticks() && !first.type->transient) {
    fail("add_state: the schedule \"" + runner().name() +
         "\" counts no ticks, so it cannot keep track of " + type +
         ", which is part of the world's state. Add it to one that does, or make it transient.");
  }
  detail::StateRecord& state = runner().ensure_state(*first.type);
  if (state.first) fail("add_state: the schedule already has the state " + type + '.');
  detail::Requirements& reads = state.reader.requirements;
  reads.add_channel(requests, false);
  state.first = first.bytes;
  state.entered_key = runner().name() + std::string(detail::driver_suffix);
}

System Schedule::system(std::string_view name) {
  const detail::SystemRecord* const found = runner().registry().find(name);
  if (found == nullptr) runner().registry().fail_unknown("system", name);
  return {runner(), found->id};
}

bool Schedule::has(std::string_view name) const {
  return runner().registry().find(name) != nullptr;
}

bool Schedule::remove(std::string_view name) {
  detail::SystemRegistry& registry = runner().edit_registry("remove");
  detail::SystemRecord* const found = registry.find(name);
  if (found != nullptr) registry.remove(*found);
  return found != nullptr;
}

void Schedule::run(World& world, float dt) { runner().run(detail::state_of(world), dt); }

void Schedule::run(const World& world, float dt) {
  runner().run_const(detail::state_of(world), dt);
}

void Schedule::run(const World& world) {
  runner().run_const(detail::state_of(world), std::nullopt);
}

void Schedule::leave(World& world) { runner().leave(detail::state_of(world)); }

std::vector<SystemTime> Schedule::times() const {
  runner().require_idle("times");
  std::vector<SystemTime> times;
  for (const detail::Stage& stage : runner().stages()) {
    for (const detail::SystemRecord* system : stage.systems) {
      if (system->is_set) continue;
      times.push_back({system->name, stage.name, system->runs, system->last, system->total});
    }
  }
  return times;
}

std::string Schedule::graph() const { return draw_graph(runner().name(), runner().stages()); }

void Schedule::start_trace() {
  runner().require_idle("start_trace");
  runner().trace().start();
}

Result<void> Schedule::save_trace(const std::string& path) {
  runner().require_idle("save_trace");
  return runner().trace().save(path);
}

}  // namespace inlay
