# The top file of a copy of bomber. Inlay's docs/games.md has the command that makes the copy.
cmake_minimum_required(VERSION 3.25)
project(my_game CXX)

if(NOT EXISTS "${PROJECT_SOURCE_DIR}/get_inlay.cmake")
  message(FATAL_ERROR "This file needs others beside it, so copy it as Inlay's docs/games.md says.")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

set(INLAY_MODULES "io;sql;history;net;inspect" CACHE STRING "Inlay's optional modules to build")
include(get_inlay.cmake)
if(NOT TARGET inlay::net)
  message(FATAL_ERROR "The game needs inlay::net, whose packages Inlay's docs/installing.md lists.")
endif()
include(embed.cmake)

find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)
find_package(SDL2 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)

add_subdirectory(app)     # the command line
add_subdirectory(common)  # the window, drawing, sound, recording and online play
add_subdirectory(kit)     # tile maps, walking, pickups and key files
add_subdirectory(bomber)
