add_executable(mpi_test
  colony.cpp exact_sum_test.cpp faults.cpp main.cpp refusals_test.cpp results_test.cpp sameness_test.cpp)
target_include_directories(mpi_test PRIVATE ..)
target_link_libraries(mpi_test PRIVATE inlay::mpi GTest::gmock)
target_compile_options(mpi_test PRIVATE ${inlay_unoptimised})
inlay_mpi_test(mpi_domain domain.sh mpi_test)
inlay_mpi_test(mpi_failures failures.sh mpi_test)
