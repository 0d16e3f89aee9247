find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# inlay_test(NAME SOURCES ... [LIBRARIES ...]): one GoogleTest program, run as one CTest test.
function(inlay_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE inlay::inlay GTest::gmock_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
  # RapidCheck is seeded, so a failure comes again on the next run.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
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
