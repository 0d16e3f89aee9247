#include "flock/options.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>

#include "common/controls.hpp"

namespace flock {

std::optional<int> parse_options(int argc, char** argv, int ranks, Options& options,
                                 std::ostream& out, std::ostream& err) {
  const auto most = static_cast<std::uint32_t>(
      std::min<std::int64_t>(std::int64_t{most_birds} * ranks, 4'000'000'000));
  app::Flags flags("flock", "Birds gather into flocks, each steering by its neighbours.");
  demo::add_session_options(flags, options);
  flags.add_integer("--agents", options.settings.birds, 1, most,
                    "How many birds there are; the sky grows with them");
  flags.add_integer("--save-every", options.save_every, 1, 1'000'000'000,
                    "With MPI: also write the checkpoint of --save at every Nth tick");
  flags.add_integer("--until", options.until, 1, 1'000'000'000,
                    "With MPI: stop at tick N, wherever --load started");
  flags.add_switch("--check", options.check,
                   "With MPI: also run on one rank, and stop if the two differ");
  flags.exclude("--agents", "--load");
  flags.exclude("--agents", "--replay");
  flags.exclude("--until", "--ticks");
  flags.exclude("--check", "--until");
  flags.exclude("--check", "--save");
  flags.set_footer(
      std::string("Keys: P pauses, Escape quits.\n") + demo::replay_keys +
      "\nUnder mpiexec, a --headless run is spread over the ranks, and --save writes a folder.");
  const std::optional<int> status = flags.parse(argc, argv, out, err);
  options.settings.seed = options.seed;
  return status;
}

void print(const Report& report) {
  // The length of the mean heading: 0 for disorder, and 1 if all fly the same way.
  const double polarisation = std::hypot(report.headings.x, report.headings.y) /
                              static_cast<double>(std::max<std::uint64_t>(report.birds, 1));
  std::cout << std::fixed << std::setprecision(3) << "birds         " << report.birds << '\n'
            << "ticks         " << report.tick << '\n'
            << "polarisation  " << polarisation << '\n';
  if (report.ticks_done == 0) return;
  std::cout << "speed         " << report.busy.count() / static_cast<double>(report.ticks_done)
            << " ms a tick\n";
}

}  // namespace flock
