execute_process(COMMAND "${Python_EXECUTABLE}" -c "import pytest, pandas, matplotlib"
                RESULT_VARIABLE missing ERROR_QUIET)
if(missing)
  message(STATUS "pytest, pandas or matplotlib not found: skipping the Python tests")
  return()
endif()

inlay_python_module(python_zoo zoo.cpp NAME zoo)
target_compile_options(python_zoo PRIVATE ${inlay_unoptimised})

set(environment "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_BINARY_DIR}"
                "INLAY_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" PYTHONDONTWRITEBYTECODE=1)
if(INLAY_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  # The interpreter is not built with the sanitizer, and frees little when it exits.
  foreach(library libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so libstdc++.so)
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=${library}
                    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload "${path} ")
  endforeach()
  list(APPEND environment "LD_PRELOAD=${preload}" ASAN_OPTIONS=detect_leaks=0)
  set(skipped -m "not slow")
elseif(INLAY_SANITIZE)
  return()
endif()

add_test(NAME python COMMAND "${Python_EXECUTABLE}" -m pytest -q -s -p no:cacheprovider ${skipped}
         "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300 COST 50)
