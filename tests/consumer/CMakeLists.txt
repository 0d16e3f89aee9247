# A user's project, which gets Inlay in the way that WAY names.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WAY STREQUAL "subdirectory")
  add_subdirectory("${INLAY_DIR}" inlay)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(inlay SOURCE_DIR "${INLAY_DIR}")
  FetchContent_MakeAvailable(inlay)
else()
  find_package(inlay REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE inlay::inlay)
