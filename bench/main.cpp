#include <inlay/core.hpp>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "app/flags.hpp"
#include "harness/report.hpp"
#include "harness/runner.hpp"

namespace bench {
namespace {

constexpr std::size_t fewest_entities = 100;
constexpr std::size_t most_entities = 10'000'000;

bool can_run_avx2() {
#ifdef BENCH_AVX2_PROGRAM
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

std::vector<Contender> find_contenders(const char* invoked_as) {
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  std::vector<Contender> all = contenders_in(error ? invoked_as : self.string(), false);
#ifdef BENCH_AVX2_PROGRAM
  if (can_run_avx2()) {
    std::ranges::copy(contenders_in(BENCH_AVX2_PROGRAM, true), std::back_inserter(all));
  }
#endif
  return all;
}

std::vector<std::string> side_names(const std::vector<Contender>& contenders) {
  std::vector<std::string> names;
  for (const Contender& contender : contenders) {
    if (std::ranges::count(names, contender.name()) == 0) names.push_back(contender.name());
  }
  return names;
}

std::optional<std::size_t> parse_size(const std::string& text) {
  std::size_t count = 0;
  const char* const end = text.data() + text.size();
  const std::string suffix(std::from_chars(text.data(), end, count).ptr, end);
  std::size_t scale = suffix.empty() ? 1 : 0;
  if (suffix == "k" || suffix == "K") scale = 1'000;
  if (suffix == "m" || suffix == "M") scale = 1'000'000;
  if (count > most_entities) return std::nullopt;
  count *= scale;
  if (count < fewest_entities || count > most_entities) return std::nullopt;
  return count;
}

/// Reads a list such as "10k,1M". Says what is wrong, and returns nothing, if it is not one.
std::optional<std::vector<std::size_t>> parse_sizes(const std::string& list) {
  std::vector<std::size_t> sizes;
  std::istringstream words(list);
  for (std::string word; std::getline(words, word, ',');) {
    const std::optional<std::size_t> size = parse_size(word);
    if (!size) {
      std::cerr << "bench: --entities: expected sizes from " << size_text(fewest_entities) << " to "
                << size_text(most_entities) << ", such as 5000,100k, not \"" << word << "\"\n";
      return std::nullopt;
    }
    sizes.push_back(*size);
  }
  return sizes;
}

void print_setting(std::ostream& out, const std::vector<std::string>& sides) {
  out << "Built by " << BENCH_BUILD << ". Inlay's vector path: " << inlay::vector_path() << ".\n";
#ifndef NDEBUG
  out << "This is not a release build, so the times mean little.\n";
#endif
  if (std::ranges::count(sides, "entt-views") == 0) out << "EnTT was not found, and is left out.\n";
  if (std::ranges::count(sides, "flecs") == 0) out << "flecs was not found, and is left out.\n";
  if (!can_run_avx2()) out << "This CPU has no AVX2, so the peers' AVX2 builds are left out.\n";
}

/// Names each row whose sides disagree, and returns whether there were none.
bool checksums_agree(const std::vector<Result>& results) {
  bool agree = true;
  for (const Result& result : results) {
    for (const Row& row : result.rows) {
      if (row.mismatch.empty()) continue;
      std::cerr << "bench: checksum mismatch in " << result.scenario.name << " at "
                << size_text(row.entities) << ": " << row.mismatch << '\n';
      agree = false;
    }
  }
  return agree;
}

int run_benchmark(int argc, char** argv) {
  const std::vector<Contender> contenders = find_contenders(argv[0]);
  const std::vector<std::string> sides = side_names(contenders);
  std::vector<std::string> scenarios;
  std::string footer = "Scenarios:";
  for (const Scenario& scenario : catalog().scenarios) {
    scenarios.push_back(scenario.name);
    footer += "\n  " + scenario.name + ": " + scenario.description;
  }

  Selection selection;
  std::string size_list;
  std::string chart_path;
  bool markdown = false;
  app::Flags flags("bench", "Times Inlay beside its peers, and checks that all do the same work.");
  flags.add_choices("SCENARIO", selection.scenarios, scenarios, "What to run; by default, all");
  flags.add_choices("--sides", selection.sides, sides, "Who runs it; a name covers both builds");
  flags.add_text("--entities", size_list, "N,N...", "World sizes (default 100k), such as 10k,1M");
  flags.add_integer("--rounds", selection.rounds, 1, 100, "Processes for each side and size");
  flags.add_switch("--quick", selection.quick, "Check the checksums on a small world, in seconds");
  flags.add_switch("--markdown", markdown, "Print the tables as Markdown");
  flags.add_text("--chart", chart_path, "FILE.svg",
                 "Draw the ratios to EnTT and flecs, at the first size");
  flags.set_footer(footer + "\n\nExample: bench frame dense --sides inlay flecs --entities 100k");
  if (const auto status = flags.parse(argc, argv)) return *status;

  if (size_list.empty()) size_list = selection.quick ? "5000" : "100k";
  const auto sizes = parse_sizes(size_list);
  if (!sizes) return app::Flags::usage_error;
  selection.sizes = *sizes;

  if (!chart_path.empty() && !std::ofstream(chart_path, std::ios::app))
    throw std::runtime_error("cannot write " + chart_path);
  const std::vector<Result> results = run(contenders, selection);
  if (results.empty()) {
    std::cerr << "bench: --sides: none of these sides runs any of these scenarios\n";
    return app::Flags::usage_error;
  }
  const Format format = markdown ? Format::markdown : Format::text;
  print_setting(std::cout, sides);
  print_results(std::cout, format, results);
  if (!selection.quick) print_targets(std::cout, format, results);
  if (!chart_path.empty()) {
    std::ofstream chart(chart_path);
    print_chart(chart, results);
    if (!chart.flush()) throw std::runtime_error("cannot write " + chart_path);
  }
  return checksums_agree(results) ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  if (bench::is_worker_call(argc, argv)) return bench::serve_worker_call(argc, argv);
  return bench::run_benchmark(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "bench: " << error.what() << '\n';
  return 1;
}
