# cmake -DROOT=folder -DOUTPUT=inlay.hpp -P single_header.cmake
# Joins all of inlay::inlay into one file, with each header in place of its first include.
cmake_minimum_required(VERSION 3.25)

function(append_file path)
  get_property(seen GLOBAL PROPERTY "seen ${path}")
  if(seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY "seen ${path}" TRUE)
  file(READ "${ROOT}/${path}" rest)
  string(REPLACE "#pragma once\n" "" rest "${rest}")
  while(rest MATCHES "#include (<(inlay/[^>]+)>|\"([^\"]+)\")\n")
    set(line "${CMAKE_MATCH_0}")
    if(CMAKE_MATCH_2)
      set(included "include/${CMAKE_MATCH_2}")
    else()
      set(included "src/${CMAKE_MATCH_3}")
    endif()
    string(FIND "${rest}" "${line}" start)
    string(SUBSTRING "${rest}" 0 ${start} before)
    file(APPEND "${OUTPUT}" "${before}")
    append_file("${included}")
    string(LENGTH "${before}${line}" passed)
    string(SUBSTRING "${rest}" ${passed} -1 rest)
  endwhile()
  file(APPEND "${OUTPUT}" "${rest}")
endfunction()

file(WRITE "${OUTPUT}" [[
// Inlay's core, schedule, relation, spatial, reflect and dynamic modules, generated from their sources.
//
// In one source file of its own, define INLAY_IMPLEMENTATION and then include this. Compile with
// -std=c++20 -ffp-contract=off -pthread.
#ifndef INLAY_SINGLE_HEADER
#define INLAY_SINGLE_HEADER
]])
append_file(include/inlay/inlay.hpp)
file(APPEND "${OUTPUT}" [[
#endif

#if defined(INLAY_IMPLEMENTATION) && !defined(INLAY_IMPLEMENTED)
#define INLAY_IMPLEMENTED
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif
]])
foreach(module support core schedule relation spatial reflect dynamic)
  file(GLOB sources RELATIVE "${ROOT}" "${ROOT}/src/${module}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "^src/support/.*file")
  foreach(source IN LISTS sources)
    append_file("${source}")
  endforeach()
endforeach()
file(APPEND "${OUTPUT}" "#endif\n")
