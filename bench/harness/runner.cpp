#include "harness/runner.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <utility>

#include "harness/table.hpp"

namespace bench {
namespace {

std::size_t rounds_for(std::size_t entities, const Scenario& scenario, const Selection& selection) {
  if (selection.rounds != 0) return selection.rounds;
  // A count of bytes does not depend on what else the machine is doing.
  if (scenario.unit.starts_with("bytes")) return 1;
  return selection.quick || entities > 1'000'000 ? 1 : 3;
}

double median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return (figures[(figures.size() - 1) / 2] + figures[figures.size() / 2]) / 2;
}

bool is_selected(const Scenario& scenario, const Selection& selection) {
  if (selection.scenarios.empty()) return scenario.sized || !selection.quick;
  return std::ranges::count(selection.scenarios, scenario.name) != 0;
}

std::vector<Contender> sides_of(const Scenario& scenario, const std::vector<Contender>& contenders,
                                const Selection& selection) {
  std::vector<Contender> sides;
  for (const Contender& next : contenders) {
    const auto names_it = [&](const std::string& name) { return next.answers_to(name); };
    if (next.scenario != scenario.name) continue;
    if (!selection.sides.empty() && std::ranges::none_of(selection.sides, names_it)) continue;
    const auto twin = std::ranges::find(sides, next.side, &Contender::side);
    const auto place = twin == sides.end() ? twin : twin + 1;
    sides.insert(next.name() == scenario.subject ? sides.begin() : place, next);
  }
  return sides;
}

Row run_row(const Result& result, std::size_t entities, const Selection& selection) {
  const std::size_t count = result.sides.size();
  Row row;
  row.entities = entities;
  std::vector<std::vector<double>> figures(count);
  const Contender* first = nullptr;
  for (std::size_t round = 0; round < rounds_for(entities, result.scenario, selection); ++round) {
    // The sides take turns, so a slow spell of the machine falls on all of them.
    for (std::size_t turn = 0; turn < count; ++turn) {
      const std::size_t index = (turn + round) % count;
      const Contender& side = result.sides[index];
      if (entities > side.max_entities) continue;
      const Outcome outcome = run_trial(side, result.scenario, entities, selection.quick);
      figures[index].push_back(outcome.figure);
      if (first == nullptr) {
        first = &side;
        row.checksum = outcome.checksum;
      } else if (outcome.checksum != row.checksum && row.mismatch.empty()) {
        row.mismatch = side.name() + " did other work than " + first->name();
      }
    }
  }
  for (const std::vector<double>& trials : figures) {
    row.figures.push_back(trials.empty() ? std::nullopt : std::optional(median(trials)));
  }
  return row;
}

}  // namespace

std::vector<Result> run(const std::vector<Contender>& contenders, const Selection& selection) {
  using std::chrono::steady_clock;
  const auto start = steady_clock::now();
  std::vector<Result> results;
  for (const Scenario& scenario : catalog().scenarios) {
    Result result{scenario, sides_of(scenario, contenders, selection), {}};
    if (!is_selected(scenario, selection) || result.sides.empty()) continue;
    for (Contender& side : result.sides) {
      side.max_entities = std::min(side.max_entities, scenario.max_entities);
    }
    for (const std::size_t entities :
         scenario.sized ? selection.sizes : std::vector<std::size_t>{1}) {
      std::cerr << '[' << (steady_clock::now() - start) / std::chrono::seconds(1) << " s] "
                << scenario.name << (scenario.sized ? " " + size_text(entities) : "") << '\n';
      result.rows.push_back(run_row(result, entities, selection));
    }
    results.push_back(std::move(result));
  }
  return results;
}

}  // namespace bench
