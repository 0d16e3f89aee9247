#pragma once

#include <inlay/mpi/domain.hpp>

#include <cstdint>
#include <functional>

namespace inlay::mpi {

/// A simulation, as `check` runs it. Its functions keep no state outside the world.
struct Model {
  DomainOptions options;
  /// Sets up the domain and an empty world, up to and including the first exchange, or a load.
  std::function<void(World&, Domain&)> setup;
  /// One tick, with its exchange.
  std::function<void(World&, Domain&)> step;
};

/// Finds what makes a model's result depend on the number of ranks. It runs `ticks` ticks two ways:
/// on all the ranks, and on rank 0 alone, where every entity also migrates at every tick, into the
/// reverse order. So even one rank finds results that follow handles or the order of a loop, but
/// mistakes with ghosts need several.
///
/// It fails on every rank at the first difference, and names the tick, the entity's id and the
/// field. Rank 0 holds the whole world several times, so check a small one.
Result<void> check(const Model& model, const Schema& schema, MPI_Comm ranks, std::uint64_t ticks);

}  // namespace inlay::mpi
