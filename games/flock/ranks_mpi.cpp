#include <inlay/io/checkpoint.hpp>
#include <inlay/mpi.hpp>

#include <iostream>
#include <sstream>

#include "flock/options.hpp"
#include "flock/ranks.hpp"

namespace flock {
namespace {

using inlay::World;
using inlay::mpi::Domain;

void refuse_what_needs_one_process(const Options& options) {
  if (!options.headless) throw std::runtime_error("on MPI it has no window. Add --headless.");
  if (options.save_every != 0 && options.save.empty()) {
    throw std::runtime_error("--save-every needs --save.");
  }
  if (!options.screenshot.empty() || !options.record.empty() || !options.replay.empty() ||
      options.sync_test || options.inspect.port >= 0) {
    throw std::runtime_error(
        "--screenshot, --record, --replay, --sync-test and --inspect need the whole flock in one "
        "process. Run without mpiexec, which can --load a checkpoint.");
  }
}

void set_up(World& world, Domain& domain, const Options& options) {
  domain.place_by<Position>().share<Heading>();
  if (!options.load.empty()) return domain.load(options.load).value();
  const auto [first, end] = domain.slice(options.settings.birds);
  add_birds(world, options.settings, first, end);
  world.set_resource(inlay::Time{});
  domain.exchange();
}

void simulate(const Options& options) {
  // Unless it is told otherwise, each rank keeps to one core.
  inlay::Schedule rules = make_rules(std::max<std::size_t>(options.threads, 1));
  const inlay::mpi::Model model{
      .options = {.halo = options.settings.rules.sight},
      .setup = [&](World& world, Domain& domain) { set_up(world, domain, options); },
      .step =
          [&](World& world, Domain& domain) {
            rules.run(world, tick_seconds);
            domain.exchange();
          }};
  // This shows a folder that cannot be made before any time is lost.
  if (!options.save.empty()) inlay::distributed::begin_checkpoint(options.save).value();
  if (options.check) check(model, schema(), MPI_COMM_WORLD, options.headless_ticks()).value();

  World world;
  Domain domain(world, schema(), MPI_COMM_WORLD, model.options);
  model.setup(world, domain);
  const auto tick = [&] { return world.resource<inlay::Time>().tick; };
  const std::uint64_t last = options.until != 0 ? options.until : tick() + options.headless_ticks();
  if (last < tick()) {
    throw std::runtime_error(options.load + " is at tick " + std::to_string(tick()) +
                             ", which is after --until.");
  }
  Report report;
  for (; tick() < last; ++report.ticks_done) {
    if (options.save_every != 0 && tick() % options.save_every == 0)
      domain.save(options.save).value();
    const auto start = std::chrono::steady_clock::now();
    model.step(world, domain);
    report.busy += std::chrono::steady_clock::now() - start;
  }
  if (!options.save.empty()) domain.save(options.save).value();

  const auto headings = world.query<const Heading>();
  report.birds = static_cast<std::uint64_t>(domain.count(headings));
  report.tick = tick();
  report.headings.x = domain.sum(headings, [](const Heading& heading) { return heading.x; });
  report.headings.y = domain.sum(headings, [](const Heading& heading) { return heading.y; });
  const std::uint64_t hash = domain.hash();
  if (domain.rank() != 0) return;
  std::cout << "ranks         " << domain.ranks() << '\n';
  if (options.check) std::cout << "check         the same on one rank\n";
  print(report);
  std::cout << "hash " << inlay::hash_text(hash) << '\n' << std::flush;
}

}  // namespace

int run_on_ranks(int argc, char** argv) {
  return inlay::mpi::run("flock", [&] {
    int rank = 0;
    int ranks = 1;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Options options;
    std::ostringstream unheard;
    const std::optional<int> status =
        parse_options(argc, argv, ranks, options, rank == 0 ? std::cout : unheard,
                      rank == 0 ? std::cerr : unheard);
    if (status) return *status;
    refuse_what_needs_one_process(options);
    simulate(options);
    return 0;
  });
}

}  // namespace flock
