#include <inlay/schedule/schedule.hpp>

#include <algorithm>

#include "schedule/runner.hpp"
#include "support/nearest.hpp"

namespace inlay {

using detail::fail;

System System::before(std::string_view other) const {
  runner_->edit_roster("before").order_before(runner_->system(id_, "before"), other);
  return *this;
}

System System::after(std::string_view other) const {
  runner_->edit_roster("after").order_after(runner_->system(id_, "after"), other);
  return *this;
}

System System::unorder() const {
  runner_->edit_roster("unorder").unorder(runner_->system(id_, "unorder"));
  return *this;
}

System System::in_stage(std::string_view stage) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "in_stage");
  const std::vector<std::string>& stages = runner_->roster().stages;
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

System System::add_condition(detail::Body body, const detail::Needs& needs) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "run_if");
  system.needs.accesses.insert(system.needs.accesses.end(), needs.accesses.begin(),
                               needs.accesses.end());
  system.needs.setups.insert(system.needs.setups.end(), needs.setups.begin(), needs.setups.end());
  system.needs.reads_world = system.needs.reads_world || needs.reads_world;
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
  if (std::ranges::all_of(system.needs.channels, &detail::Channel::writes)) {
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

System Schedule::add_body(std::string_view name, detail::Body body, detail::Needs needs) {
  return {runner(), runner().add(name, std::move(body), std::move(needs)).id};
}

void Schedule::add_stage(std::string_view name) {
  detail::Roster& roster = runner().edit_roster("add_stage");
  std::vector<std::string>& stages = roster.stages;
  if (name.empty()) fail("add_stage: a stage needs a name.");
  if (!std::exchange(roster.first_stage_named, true) && roster.systems.empty()) stages.clear();
  if (std::ranges::find(stages, name) != stages.end()) {
    fail("add_stage: there is already a stage \"" + std::string(name) + "\". Use in_stage.");
  }
  stages.emplace_back(name);
}

System Schedule::system(std::string_view name) {
  const detail::SystemRecord* const found = runner().roster().find(name);
  if (found == nullptr) runner().roster().fail_unknown("system", name);
  return {runner(), found->id};
}

bool Schedule::has(std::string_view name) const { return runner().roster().find(name) != nullptr; }

bool Schedule::remove(std::string_view name) {
  detail::Roster& roster = runner().edit_roster("remove");
  detail::SystemRecord* const found = roster.find(name);
  if (found != nullptr) roster.remove(*found);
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
      times.push_back({system->name, runner().roster().stages[system->stage], system->runs,
                       system->last, system->total});
    }
  }
  return times;
}

std::string Schedule::graph() const {
  return draw_graph(runner().name(), runner().roster(), runner().stages());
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
