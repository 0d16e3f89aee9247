#include "economy/options.hpp"

#include <stdexcept>

#include "economy/assignments.hpp"

namespace economy {
namespace {

/// --set comes last, so that it overrides the file.
void assign_given(Parameters& parameters, const Options& options, Start start) {
  if (!options.parameter_file.empty()) {
    assign(parameters, read_assignments(options.parameter_file), start);
  }
  Assignments from_flags;
  for (const std::string& text : options.assignments) from_flags.push_back({"--set " + text, text});
  assign(parameters, from_flags, start);
  check(parameters).value();
}

inlay::World saved_world(const Options& options) {
  inlay::World world;
  inlay::load(world, schema(), options.load).value();
  // A save of release 0.1 has neither of these, and ran with the default parameters.
  if (!world.has_resource<Parameters>()) world.set_resource(Parameters{});
  if (!world.has_resource<Production>()) world.set_resource(Production{});
  Parameters& parameters = world.edit_resource<Parameters>();

  const std::uint32_t households = world.resource<Bank>().households;
  if (options.agents_given && households_among(options.agents, parameters) != households) {
    throw std::runtime_error("--agents and --entities apply only to a new economy. " +
                             options.load + " has " + std::to_string(households) + " households.");
  }
  assign_given(parameters, options, Start::from_save);
  if (options.seed_given) world.set_resource(inlay::Random{options.seed});
  return world;
}

}  // namespace

std::optional<int> parse_options(int argc, char** argv, Options& options) {
  options.screenshot = "economy.png";
  app::Flags flags("economy", "Households work and buy, and firms hire, set prices and fail.");
  demo::add_session_options(flags, options);
  flags.add_integer("--agents", options.agents, min_agents, max_agents,
                    "How many households and firms there are at first");
  flags.add_integer("--entities", options.agents, min_agents, max_agents, "The same as --agents");
  flags.add_text("--parameters", options.parameter_file, "FILE",
                 "Read parameters from a file, with one NAME = VALUE on each line");
  flags.add_texts("--set", options.assignments, "NAME=VALUE",
                  "Set a parameter, overriding the file; it may be repeated");
  flags.add_switch("--list-parameters", options.list_parameters,
                   "Print each parameter's value, meaning and range, and exit");
  flags.add_text("--csv", options.csv, "FILE", "Where the time series goes");
  flags.add_text("--trace", options.trace, "FILE.json", "Save a Chrome trace of the systems");
  flags.add_text("--graph", options.graph, "FILE.dot", "Save the schedule as a Graphviz graph");
  for (const char* flag : {"--parameters", "--set", "--list-parameters"}) {
    flags.exclude("--replay", flag);
  }
  flags.set_footer(
      "It writes economy.csv and the chart economy.png, unless told other names.\n"
      "With --load it continues that series, and a given --seed or parameter changes the future.\n"
      "Keys: P pauses, Escape quits.");

  const std::optional<int> status = flags.parse(argc, argv);
  options.seed_given = flags.given("--seed");
  options.agents_given = flags.given("--agents") || flags.given("--entities");
  return status;
}

inlay::World first_world(const Options& options) {
  if (!options.load.empty()) return saved_world(options);
  Settings settings{.agents = options.agents, .seed = options.seed};
  assign_given(settings.parameters, options, Start::afresh);
  return new_economy(settings);
}

}  // namespace economy
