set(INLAY_GTEST_SOURCE "" CACHE PATH "GoogleTest's source, where no build of it suits the target")
if(INLAY_GTEST_SOURCE)
  set(folders "${INLAY_GTEST_SOURCE}/googletest" "${INLAY_GTEST_SOURCE}/googlemock")
  add_library(googletest STATIC "${INLAY_GTEST_SOURCE}/googletest/src/gtest-all.cc"
              "${INLAY_GTEST_SOURCE}/googlemock/src/gmock-all.cc"
              "${INLAY_GTEST_SOURCE}/googlemock/src/gmock_main.cc")
  set_target_properties(googletest PROPERTIES UNITY_BUILD OFF)
  target_compile_options(googletest PRIVATE -w -O0)
  foreach(folder IN LISTS folders)
    target_include_directories(googletest SYSTEM PUBLIC "${folder}/include" PRIVATE "${folder}")
  endforeach()
  foreach(name gtest gmock gmock_main)
    add_library(GTest::${name} ALIAS googletest)
  endforeach()
else()
  find_package(GTest REQUIRED)
endif()
find_package(rapidcheck QUIET)
if(NOT rapidcheck_FOUND)
  message(STATUS "RapidCheck is missing: the property tests will run, but not shrink a failure")
endif()

option(INLAY_TEST_PCH "Precompile GoogleTest's headers, which clang-tidy and ccache dislike" OFF)
# Optimising GoogleTest's macros takes far longer than running them.
set(inlay_unoptimised $<$<NOT:$<BOOL:${MSVC}>>:-O0>)

if(INLAY_TEST_PCH)
  file(CONFIGURE OUTPUT test_headers.cpp CONTENT "int main() {}\n")
  add_executable(test_headers EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/test_headers.cpp")
  target_link_libraries(test_headers PRIVATE inlay::inlay GTest::gmock)
  target_compile_options(test_headers PRIVATE ${inlay_unoptimised})
  target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <gtest/gtest.h> <inlay/core.hpp>)
endif()

# inlay_test(NAME [OPTIMISED] SOURCES ... [LIBRARIES ...] [LABELS ...]): one GoogleTest program, run
# as one CTest test. Its own sources are built at -O0 unless it is OPTIMISED, which the vectorised
# loops need. Label it `threads` to have it run under ThreadSanitizer.
function(inlay_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPTIMISED" "" "SOURCES;LIBRARIES;LABELS")
  # A DLL does not use its program's operator new.
  if(WIN32 AND BUILD_SHARED_LIBS AND "test_allocations" IN_LIST arg_LIBRARIES)
    return()
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${name} PRIVATE inlay::inlay GTest::gmock_main ${arg_LIBRARIES})
  if(NOT arg_OPTIMISED)
    target_compile_options(${name} PRIVATE ${inlay_unoptimised})
    if(INLAY_TEST_PCH)
      target_precompile_headers(${name} REUSE_FROM test_headers)
      target_compile_options(${name} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-Wno-error=invalid-pch>)
    endif()
  endif()
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  # RapidCheck is seeded, so a failure comes again on the next run.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1"
                                          LABELS "${arg_LABELS}")
endfunction()

# The same, for a test that includes glm and Eigen. It is left out where they are missing.
function(inlay_math_test name)
  find_path(GLM_INCLUDE_DIR glm/glm.hpp)
  find_package(Eigen3 QUIET NO_MODULE)
  if(CMAKE_CROSSCOMPILING OR NOT GLM_INCLUDE_DIR OR NOT TARGET Eigen3::Eigen)
    message(STATUS "glm or Eigen is missing: skipping ${name}")
    return()
  endif()
  inlay_test(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Eigen3::Eigen)
  target_include_directories(${name} SYSTEM PRIVATE "${GLM_INCLUDE_DIR}")
endfunction()

# inlay_compile_errors(FILE): tests code that must not compile. Each case in FILE is a section
#   #if defined(CASE_NAME)  // error: words that the one error must hold
# The file must compile with no case chosen.
function(inlay_compile_errors file)
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}/tests" "${CMAKE_CURRENT_SOURCE_DIR}")
  set(name ${folder}_compile_errors)
  add_library(${name} OBJECT ${file})
  target_link_libraries(${name} PRIVATE inlay::inlay)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/support/compile_errors.sh"
           "${CMAKE_CXX_COMPILER}" "${PROJECT_SOURCE_DIR}/include"
           "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  set_tests_properties(${name} PROPERTIES LABELS builds)
endfunction()

# inlay_mpi_test(NAME SCRIPT PROGRAM...): a script of tests/mpi, which starts those programs with
# mpiexec. It is left out unless they and inlay::mpi are built.
function(inlay_mpi_test name script)
  foreach(target inlay::mpi ${ARGN})
    if(NOT TARGET ${target} OR NOT MPIEXEC_EXECUTABLE)
      return()
    endif()
  endforeach()
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE paths)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/mpi/${script}" ${paths})
  set_tests_properties(${name} PROPERTIES TIMEOUT 400 COST 30
                                          ENVIRONMENT "MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()
