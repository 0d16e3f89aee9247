#include <gtest/gtest.h>

#include <inlay/mpi.hpp>

#include "mpi/faults.hpp"

int main(int argc, char** argv) {
  return inlay::mpi::run("faulty", [&] {
    if (argc == 3 && std::string(argv[1]) == "--fault") return run_with_fault(argv[2]);
    testing::InitGoogleTest(&argc, argv);
    return RUN_ALL_TESTS();
  });
}
