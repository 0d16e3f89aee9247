find_package(CLI11 QUIET)
find_package(PNG QUIET)
find_package(SDL2 QUIET)

add_subdirectory(common)
if(NOT TARGET demo_session)
  return()
endif()

add_subdirectory(swarm)
add_subdirectory(economy)
if(BUILD_TESTING)
  add_subdirectory(../tests/games "${PROJECT_BINARY_DIR}/tests/games")
endif()
