inlay_find_dependencies(mpi)
if(NOT inlay_found)
  return()
endif()

inlay_library(mpi)
target_sources(inlay_mpi PRIVATE
  check.cpp communicator.cpp comparison.cpp delivery.cpp directory.cpp domain.cpp exact_sum.cpp
  partition.cpp placement.cpp run.cpp unique_ids.cpp)
target_link_libraries(inlay_mpi PUBLIC inlay::history MPI::MPI_CXX)
# Only the C interface is used.
target_compile_definitions(inlay_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
# An error on one rank reaches the others as an exception.
target_compile_options(inlay_mpi PRIVATE $<IF:$<BOOL:${MSVC}>,/EHsc,-fexceptions>)
