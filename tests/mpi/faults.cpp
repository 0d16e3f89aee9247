#include "mpi/faults.hpp"

#include <csignal>
#include <iostream>

#include "mpi/colony.hpp"
#include "mpi/ranks.hpp"

int run_with_fault(const std::string& fault) {
  // A checkpoint reads each Scent through this, and that is where the rank dies.
  static bool is_lit = false;
  inlay::Schema schema = colony::make_schema();
  schema.add<colony::Scent>("Scent").as<double>(
      [](const colony::Scent& scent) {
        if (is_lit) std::raise(SIGKILL);
        return scent.strength;
      },
      [](double strength) { return colony::Scent{strength}; });

  colony::Colony ants(MPI_COMM_WORLD, {.layout = colony::Layout::by_id}, std::move(schema));
  const auto tick = [&] { return ants.world.resource<inlay::Time>().tick; };
  if (fault == "resume") {
    ants.domain.load("checkpoint").value();
    if (ranks::own() == 0) std::cout << "resumed at tick " << tick() << '\n';
  } else {
    ants.populate();
  }
  do {
    ants.run(4);
    if (ranks::own() == 1 && fault == "return") return 0;
    if (ranks::own() == 1 && fault.starts_with("throw"))
      throw std::runtime_error("the well ran dry");
    if (fault == "throw-past-barrier") MPI_Barrier(MPI_COMM_WORLD);
    if (fault == "return") continue;
    is_lit = ranks::own() == 1 && fault == "kill" && tick() == 12;
    ants.domain.save("checkpoint").value();
  } while (tick() < 16);
  const std::uint64_t hash = ants.domain.hash();
  if (ranks::own() == 0) std::cout << "hash " << hash << '\n';
  return 0;
}
