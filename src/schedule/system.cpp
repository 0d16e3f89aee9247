#include <inlay/schedule/system.hpp>

#include <algorithm>

#include "schedule/runner.hpp"
#include "schedule/states.hpp"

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
  if (system.transition) {
    fail("in_stage: " + describe(system) + " runs on a change of state, which is in no stage.");
  }
  system.stage = runner_->registry().find_stage("in_stage", stage);
  return *this;
}

System System::in_set(std::string_view set) const {
  runner_->edit_registry("in_set").join_set(runner_->system(id_, "in_set"), set);
  return *this;
}

System System::add_condition(detail::Body body, const detail::Requirements& requirements) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "run_if");
  system.requirements.accesses.insert(system.requirements.accesses.end(),
                                      requirements.accesses.begin(), requirements.accesses.end());
  system.requirements.setups.insert(system.requirements.setups.end(), requirements.setups.begin(),
                                    requirements.setups.end());
  system.requirements.reads_world = system.requirements.reads_world || requirements.reads_world;
  // A condition's Locals are counted apart, so that they keep their names if the system gains one.
  std::vector<detail::LocalSlot>& locals = system.requirements.locals;
  const std::size_t first_local = locals.size();
  for (const detail::LocalSlot& local : requirements.locals) {
    const auto earlier = std::ranges::count_if(
        locals, [](const auto& other) { return other.name.starts_with("if"); });
    locals.push_back({local.value, "if" + std::to_string(earlier)});
  }
  system.conditions.push_back({std::move(body), first_local});
  return *this;
}

System System::add_state_condition(std::span<const detail::StateValue> states) const {
  detail::SystemRecord& system = runner_->edit_system(id_, "in_state");
  const detail::TypeInfo& type = *states.front().type;
  for (const detail::SystemRecord::Condition& condition : system.conditions) {
    if (condition.state == nullptr || !same_type(*condition.state, type)) continue;
    fail("in_state: " + describe(system) + " already depends on " + std::string(type.name) +
         ", and both conditions would have to hold. Write in_state(a, b) for either state.");
  }
  detail::Requirements requirements;
  detail::Body body = detail::state_condition(states, requirements);
  add_condition(std::move(body), requirements);
  system.conditions.back().state = &type;
  return *this;
}

System System::run_on_change(detail::StateValue state, bool entering) const {
  const char* const call = entering ? "on_enter" : "on_exit";
  detail::SystemRecord& system = runner_->edit_system(id_, call);
  if (system.transition) {
    fail(call + (": " + describe(system)) +
         " already runs on a change of state. Add it again under another name.");
  }
  system.transition = {&runner_->ensure_state(*state.type), state.bytes, entering};
  return *this;
}

System System::once() const {
  detail::SystemRecord& system = runner_->edit_system(id_, "once");
  if (system.once) return *this;
  std::vector<detail::LocalSlot>& locals = system.requirements.locals;
  locals.push_back({{&detail::type_info<bool>, nullptr, &detail::build_default<bool>}, "once"});
  system.once = locals.size() - 1;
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

}  // namespace inlay
