find_package(TBB CONFIG QUIET)
if(NOT TARGET TBB::tbb)
  message(STATUS "oneTBB not found (libtbb-dev): skipping inlay::tbb")
  return()
endif()

inlay_library(tbb)
target_sources(inlay_tbb PRIVATE executor.cpp)
target_link_libraries(inlay_tbb PUBLIC inlay::inlay PRIVATE TBB::tbb)
