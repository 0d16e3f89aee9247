# cmake -DPROGRAM=file -DSOURCE=file.cpp -P check_output.cmake
# The program must print the lines that follow "// Output:" at the end of its source. A last
# line that ends in "..." stands for any that starts likewise.
cmake_minimum_required(VERSION 3.25)

file(READ "${SOURCE}" source)
string(FIND "${source}" "// Output:\n" start)
if(start EQUAL -1)
  message(FATAL_ERROR "${SOURCE} has no Output comment")
endif()
math(EXPR start "${start} + 10")
string(SUBSTRING "${source}" ${start} -1 expected)
string(REPLACE "\n// " "\n" expected "${expected}")

execute_process(COMMAND "${PROGRAM}" OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(expected MATCHES "^(.*)\\.\\.\\.\n$")
  set(expected "${CMAKE_MATCH_1}")
  string(LENGTH "${expected}" length)
  math(EXPR length "${length} - 1")
  string(SUBSTRING "${output}" 0 ${length} output)
endif()
if(NOT "\n${output}" STREQUAL expected)
  message(FATAL_ERROR "expected:${expected}\nbut it printed:\n${output}")
endif()
