#include <inlay/schedule/schedule.hpp>

#include <algorithm>

#include "schedule/runner.hpp"
#include "support/nearest.hpp"

namespace inlay {

using detail::fail;

System System::before(std::string_view other) const {
  runner_->edit_registry("before").order_before(runner_->system(id_, "before"), other);
  return *this;
}

System System::after(std::string_view other) const {
  runner_->edit_registry("after").order_after(runner_->system(id_, "after"), other);
  return *this;
}

System System::unorder() const {
  runner_->edit_registry("unorder").unorder(runner_->system(id_, "unorder"));
  return *this;
}

System System::in_stage(std::string_view stage) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "in_stage");
  const std::vector<std::string>& stages = runner_->registry().stages;
  const auto found = std::ranges::find(stages, stage);
  if (found == stages.end()) {
    detail::Nearest nearest(stage);
    for (const std::string& name : stages) nearest.consider(name);
    fail("in_stage: there is no stage \"" + std::string(stage) + "\"." + nearest.suggestion() +
         " A new one needs add_stage.");
  }
  system.stage = static_cast<std::size_t>(found - stages.begin());
  return *this;
}

System System::add_condition(detail::Body body, const detail::Requirements& requirements) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "run_if");
  system.requirements.accesses.insert(system.requirements.accesses.end(),
                                      requirements.accesses.begin(), requirements.accesses.end());
  system.requirements.setups.insert(system.requirements.setups.end(), requirements.setups.begin(),
                                    requirements.setups.end());
  system.requirements.reads_world = system.requirements.reads_world || requirements.reads_world;
  system.conditions.push_back(std::move(body));
  return *this;
}

System System::every(std::uint64_t ticks) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "every");
  if (ticks == 0) fail("every: " + describe(system) + " cannot run every 0 ticks. Use pause.");
  system.every = ticks;
  return *this;
}

System System::on_events() const {
  detail::SystemRecord& system = runner_->system(id_, "on_events");
  if (std::ranges::all_of(system.requirements.channels, &detail::Channel::writes)) {
    fail("on_events: " + describe(system) + " takes no EventReader, so it would never run.");
  }
  system.on_events = true;
  return *this;
}

System System::pause() const {
  runner_->system(id_, "pause").paused = true;
  return *this;
}

System System::resume() const {
  runner_->system(id_, "resume").paused = false;
  return *this;
}

bool System::paused() const { return runner_->system(id_, "paused").paused; }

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
  std::vector<std::string>& stages = registry.stages;
  if (name.empty()) fail("add_stage: a stage needs a name.");
  if (!std::exchange(registry.first_stage_named, true) && registry.systems.empty()) stages.clear();
  if (std::ranges::find(stages, name) != stages.end()) {
    fail("add_stage: there is already a stage \"" + std::string(name) + "\". Use in_stage.");
  }
  stages.emplace_back(name);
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
      times.push_back({system->name, runner().registry().stages[system->stage], system->runs,
                       system->last, system->total});
    }
  }
  return times;
}

std::string Schedule::graph() const {
  return draw_graph(runner().name(), runner().registry(), runner().stages());
}

void Schedule::start_trace() {
  runner().require_idle("start_trace");
  runner().trace().start();
}

Result<void> Schedule::save_trace(const std::string& path) {
  runner().require_idle("save_trace");
  return runner().trace().save(path);
}

}  // namespace inlay
