# A user's project, which gets Inlay in the way that WAY names. It builds main.cpp, and with MODULES
# the example of each module. With PYTHON, it builds the Python tests' model.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(WAY STREQUAL "subdirectory")
  add_subdirectory("${INLAY_DIR}" inlay)
elseif(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(inlay GIT_REPOSITORY "${INLAY_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(inlay)
else()
  find_package(inlay REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE inlay::inlay)

if(PYTHON)
  inlay_python_module(zoo "${INLAY_DIR}/tests/python/zoo.cpp")
endif()

if(MODULES)
  set(examples saves sql history network inspector)
  set(modules io sql history net inspect)
  foreach(example module IN ZIP_LISTS examples modules)
    add_executable(${example} "${INLAY_DIR}/examples/${example}.cpp")
    target_link_libraries(${example} PRIVATE inlay::${module})
  endforeach()
endif()
