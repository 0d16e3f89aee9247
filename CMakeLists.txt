cmake_minimum_required(VERSION 3.25)
project(inlay VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "An entity component system for C++20")

option(INLAY_STRICT_FLOAT "Pass -ffp-contract=off to users, so results match across CPUs" ON)
option(INLAY_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
  option(INLAY_BUILD_PROGRAMS "Build the games, examples and benchmark" ${BUILD_TESTING})
  include(cmake/developer.cmake)
endif()

include(GNUInstallDirs)
include(cmake/library.cmake)
add_subdirectory(src)

if(INLAY_INSTALL)
  include(cmake/install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  if(BUILD_TESTING)
    enable_testing()
    include(cmake/testing.cmake)
    add_subdirectory(tests)
  endif()
  if(INLAY_BUILD_PROGRAMS)
    add_subdirectory(examples)
    add_subdirectory(games)
    add_subdirectory(bench)
  endif()
endif()
