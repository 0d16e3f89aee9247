// The side of the MPI scenarios that mpiexec starts: flock, on however many ranks there are.
//
//     bench_ranks tick|alone|mean-tick|exchange|memory|traffic BIRDS SAMPLES
//
// Rank 0 prints a figure and the flock's hash, or for `traffic`, what the busiest rank sends in a
// tick.

#include <inlay/mpi.hpp>

#include <sys/resource.h>

#include <algorithm>
#include <iostream>
#include <string>

#include "flock/flock.hpp"

namespace {

constexpr int ticks_in_a_sample = 4;

double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<double>(usage.ru_maxrss);
}

double combined(double own, MPI_Op how) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, how, MPI_COMM_WORLD);
  return own;
}

struct Seconds {
  double best_tick = 1e300;
  double mean_tick = 0;
  /// With the time spent waiting for slower ranks.
  double mean_exchange = 0;
};

template <class Exchange>
Seconds time_ticks(inlay::World& world, int samples, Exchange exchange) {
  inlay::Schedule rules = flock::make_rules(1);
  rules.run(world, flock::tick_seconds);
  exchange();
  Seconds seconds;
  for (int sample = 0; sample < samples; ++sample) {
    const double start = MPI_Wtime();
    for (int tick = 0; tick < ticks_in_a_sample; ++tick) {
      rules.run(world, flock::tick_seconds);
      const double ran = MPI_Wtime();
      exchange();
      seconds.mean_exchange += (MPI_Wtime() - ran) / (ticks_in_a_sample * samples);
    }
    const double each = combined(MPI_Wtime() - start, MPI_MAX) / ticks_in_a_sample;
    seconds.best_tick = std::min(seconds.best_tick, each);
    seconds.mean_tick += each / samples;
  }
  return seconds;
}

void print_traffic(const inlay::mpi::Domain& domain, const inlay::mpi::Traffic& before, int ticks) {
  using inlay::mpi::Traffic;
  for (const auto& [name, count] : {std::pair("sends", &Traffic::sends),
                                    {"bytes", &Traffic::bytes},
                                    {"ghosts", &Traffic::ghosts},
                                    {"migrations", &Traffic::migrations},
                                    {"reductions", &Traffic::reductions},
                                    {"all-to-alls", &Traffic::all_to_alls}}) {
    const double most =
        combined(static_cast<double>(domain.traffic().*count - before.*count), MPI_MAX);
    if (domain.rank() == 0) std::cout << name << ' ' << most / ticks << '\n';
  }
}

void measure(const std::string& what, std::uint32_t birds, int samples) {
  const double bytes_before = peak_bytes();
  const flock::Settings settings{birds};
  const double to_figure = 1e9 / birds;
  if (what == "alone") {
    inlay::World world = flock::new_flock(settings);
    std::cout << time_ticks(world, samples, [] {}).best_tick * to_figure << ' '
              << inlay::global_hash(world, flock::schema()) << '\n';
    return;
  }
  inlay::World world;
  inlay::mpi::Domain domain(world, flock::schema(), MPI_COMM_WORLD, {.halo = settings.rules.sight});
  domain.place_by<flock::Position>().share<flock::Heading>();
  const auto [first, end] = domain.slice(birds);
  flock::add_birds(world, settings, first, end);
  domain.exchange();
  const inlay::mpi::Traffic before = domain.traffic();
  const Seconds seconds = time_ticks(world, samples, [&] { domain.exchange(); });
  if (what == "traffic") return print_traffic(domain, before, 1 + samples * ticks_in_a_sample);

  const double figure =
      what == "tick"        ? seconds.best_tick * to_figure
      : what == "mean-tick" ? seconds.mean_tick * to_figure
      : what == "exchange"  ? combined(seconds.mean_exchange, MPI_SUM) / domain.ranks() * to_figure
      : what == "memory"    ? combined(peak_bytes() - bytes_before, MPI_MAX) / birds
                            : throw std::runtime_error("there is no figure called " + what);
  const std::uint64_t hash = domain.hash();
  if (domain.rank() == 0) std::cout << figure << ' ' << hash << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  return inlay::mpi::run("bench_ranks", [&] {
    if (argc != 4)
      throw std::runtime_error("it takes a figure's name, and the numbers of birds and of samples");
    measure(argv[1], static_cast<std::uint32_t>(std::stoul(argv[2])), std::stoi(argv[3]));
    return 0;
  });
}
