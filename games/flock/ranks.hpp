#pragma once

namespace flock {

/// The whole program, spread over MPI's ranks. Returns its status.
[[nodiscard]] int run_on_ranks(int argc, char** argv);

}  // namespace flock
