// The tests run on all the ranks of one job, and each takes as many of them as it needs.
#pragma once

#include <inlay/mpi.hpp>

#include <filesystem>
#include <thread>

namespace ranks {

inline int own() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// Calls `test(communicator)` on the first `count` ranks. The others sleep, and leave them the
/// cores.
template <class Test>
void on(int count, Test test) {
  MPI_Comm some = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, own() < count ? 0 : MPI_UNDEFINED, 0, &some);
  if (some != MPI_COMM_NULL) {
    test(some);
    MPI_Comm_free(&some);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; done == 0; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

/// Rank 0's value, on every rank of the job.
inline std::uint64_t from_first(std::uint64_t value) {
  MPI_Bcast(&value, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  return value;
}

}  // namespace ranks
