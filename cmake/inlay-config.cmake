include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/inlay_inlay.cmake")

# A module whose dependency is missing here, or was where Inlay was built, is left out.
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/inlay_tbb.cmake")
  find_package(TBB CONFIG QUIET)
  if(TARGET TBB::tbb)
    include("${CMAKE_CURRENT_LIST_DIR}/inlay_tbb.cmake")
  endif()
endif()
