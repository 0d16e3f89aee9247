# What the tool, the games and the benchmark share. Headers are included as "app/NAME.hpp".
find_package(CLI11 QUIET)
if(NOT CLI11_FOUND)
  message(STATUS "CLI11 not found (libcli11-dev): skipping programs with a command line")
  return()
endif()

add_library(app STATIC flags.cpp pacer.cpp)
target_compile_features(app PUBLIC cxx_std_20)
target_include_directories(app PUBLIC ..)
target_link_libraries(app PRIVATE CLI11::CLI11)
