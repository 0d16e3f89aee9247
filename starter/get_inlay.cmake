# Gets Inlay from INLAY_REPOSITORY or, if that is empty, from an installed package.
# Once you know where your Inlay comes from, write it here as the default.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH default_repository)
if(NOT EXISTS "${default_repository}/include/inlay/inlay.hpp")
  set(default_repository "")  # This project has been copied out of Inlay's checkout.
endif()
set(INLAY_REPOSITORY "${default_repository}" CACHE STRING "Inlay's git URL, or the path of a checkout")
set(INLAY_TAG main CACHE STRING "The branch, tag or commit to take from a git URL")

if(NOT INLAY_REPOSITORY)
  find_package(inlay QUIET)
  if(NOT inlay_FOUND)
    message(FATAL_ERROR "Inlay is not installed, so pass -DINLAY_REPOSITORY=<its git URL or path>.")
  endif()
  return()
endif()

include(FetchContent)
cmake_path(ABSOLUTE_PATH INLAY_REPOSITORY NORMALIZE OUTPUT_VARIABLE checkout)
if(EXISTS "${checkout}/include/inlay/inlay.hpp")
  FetchContent_Declare(inlay SOURCE_DIR "${checkout}")
else()
  FetchContent_Declare(inlay GIT_REPOSITORY "${INLAY_REPOSITORY}" GIT_TAG "${INLAY_TAG}")
endif()
FetchContent_MakeAvailable(inlay)
