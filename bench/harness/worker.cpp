#include "harness/worker.hpp"

#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string_view>

#include "harness/heap.hpp"
#include "harness/process.hpp"

namespace bench {
namespace {

constexpr const char* worker_flag = "--worker";

void list_entries() {
  for (const Entry& entry : catalog().entries) {
    std::cout << entry.scenario << ' ' << entry.side << ' ' << entry.max_entities << '\n';
  }
}

void run_entry(const std::string& scenario, const std::string& side, Trial trial) {
  if (trial.entities() == 0) throw std::runtime_error("a trial needs at least one entity");
  for (const Entry& entry : catalog().entries) {
    if (entry.scenario != scenario || entry.side != side) continue;
    entry.run(trial);
    std::cout << trial.best() << ' ' << trial.checksum() << '\n';
    return;
  }
  throw std::runtime_error("side " + side + " has no scenario " + scenario);
}

}  // namespace

std::vector<Contender> contenders_in(const std::string& program, bool avx2) {
  std::istringstream lines(output_of({program, worker_flag, "list"}));
  std::vector<Contender> found;
  Contender next;
  next.program = program;
  next.avx2 = avx2;
  while (lines >> next.scenario >> next.side >> next.max_entities) found.push_back(next);
  return found;
}

Outcome run_trial(const Contender& contender, const Scenario& scenario, std::size_t entities,
                  bool quick) {
  std::istringstream line(output_of({contender.program, worker_flag, scenario.name, contender.side,
                                     std::to_string(entities), quick ? "quick" : "full",
                                     scenario.fresh_heap ? "fresh" : "kept"}));
  Outcome outcome;
  if (!(line >> outcome.figure >> outcome.checksum)) {
    throw std::runtime_error(contender.name() + " took no sample of " + scenario.name);
  }
  return outcome;
}

bool is_worker_call(int argc, char** argv) {
  return argc > 1 && std::string_view(argv[1]) == worker_flag;
}

int serve_worker_call(int argc, char** argv) try {
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() == 3 && words[2] == "list") {
    list_entries();
  } else if (words.size() == 7) {
    if (words[6] == "kept") keep_freed_memory();
    run_entry(words[2], words[3], Trial(std::stoul(words[4]), words[5] == "quick"));
  } else {
    throw std::runtime_error("expected list, or SCENARIO SIDE ENTITIES quick|full fresh|kept");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "bench " << worker_flag << ": " << error.what() << '\n';
  return 1;
}

}  // namespace bench
