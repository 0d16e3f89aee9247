# What the demos share. Headers are included as "common/NAME.hpp".

find_package(CLI11 QUIET)
if(CLI11_FOUND)
  add_library(demo_flags STATIC flags.cpp)
  target_include_directories(demo_flags PUBLIC ..)
  target_link_libraries(demo_flags PRIVATE CLI11::CLI11)
else()
  message(STATUS "CLI11 not found (libcli11-dev): skipping programs with a command line")
endif()
