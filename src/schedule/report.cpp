#include "schedule/internal/report.hpp"

#include <map>

#include "schedule/runner.hpp"

namespace inlay::detail {

std::vector<SystemReport> report_on(const Schedule& schedule) {
  Runner& runner = runner_of(schedule);
  std::vector<SystemReport> reports;
  std::map<const SystemRecord*, std::size_t> waves;
  std::size_t wave_count = 0;
  for (const Stage& stage : runner.stages()) {
    for (const Batch& batch : stage.batches) {
      for (const Systems& wave : batch.waves) {
        for (const SystemRecord* system : wave) waves[system] = wave_count;
        ++wave_count;
      }
    }
    const std::vector<std::vector<Wait>> waits = direct_waits(stage.systems);
    for (std::size_t i = 0; i < stage.systems.size(); ++i) {
      const SystemRecord& system = *stage.systems[i];
      reports.push_back({system.name, runner.roster().stages[system.stage], waves[&system],
                         system.paused, system.runs, system.last, system.total});
      for (const Wait& wait : waits[i]) {
        reports.back().waits_for.push_back({wait.earlier->name, wait.reasons});
      }
    }
  }
  return reports;
}

}  // namespace inlay::detail
