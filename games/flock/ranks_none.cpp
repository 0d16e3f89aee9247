// For a build without MPI.

#include <iostream>

#include "flock/ranks.hpp"

int flock::run_on_ranks(int, char**) {
  std::cerr << "flock: it was built without MPI, so it cannot run under a launcher, write a "
               "checkpoint, or take --save-every, --until or --check.\n";
  return 1;
}
