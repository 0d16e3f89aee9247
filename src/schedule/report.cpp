#include "schedule/internal/report.hpp"

#include "schedule/runner.hpp"

namespace inlay::detail {

std::vector<SystemReport> report_on(const Schedule& schedule) {
  Runner& runner = runner_of(schedule);
  std::vector<SystemReport> reports;
  for (const Stage& stage : runner.stages()) {
    const std::vector<std::vector<Wait>> waits = direct_waits(stage.systems);
    for (std::size_t i = 0; i < stage.systems.size(); ++i) {
      const SystemRecord& system = *stage.systems[i];
      reports.push_back({system.name, stage.name, system.wave, is_paused(system), system.runs,
                         system.last, system.total});
      for (const Wait& wait : waits[i]) {
        reports.back().waits_for.push_back({wait.earlier->name, wait.reasons});
      }
    }
  }
  return reports;
}

std::string system_that_threw(const Schedule& schedule, const std::exception_ptr& thrown) {
  for (const Stage& stage : runner_of(schedule).stages()) {
    for (const SystemRecord* system : stage.systems) {
      if (system->last_failure == thrown) return system->name;
    }
  }
  return {};
}

}  // namespace inlay::detail
