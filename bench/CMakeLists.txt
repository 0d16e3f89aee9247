if(NOT TARGET app OR NOT UNIX)
  message(STATUS "The benchmark needs CLI11 and a POSIX system: skipping it")
  return()
endif()
option(INLAY_BENCH_UNOPTIMISED "Build the benchmark only to test it, in a third of the time" OFF)
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
set(optimisation "${CMAKE_CXX_FLAGS_${type}}")
if(INLAY_BENCH_UNOPTIMISED)
  add_compile_options(-O0)
  set(optimisation "-O0, so its times mean nothing")
elseif(NOT CMAKE_BUILD_TYPE STREQUAL "Debug")
  # Each side is optimised by itself, so that none uses up another's allowance for inlining.
  set(CMAKE_UNITY_BUILD OFF)
endif()
set_property(SOURCE harness/avx2_main.cpp harness/mismatch_test.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

find_package(EnTT 3.16 CONFIG QUIET)
find_package(flecs CONFIG QUIET)

add_library(bench_harness STATIC
  harness/catalog.cpp harness/chart.cpp harness/heap.cpp harness/process.cpp harness/report.cpp harness/runner.cpp
  harness/table.cpp harness/targets.cpp harness/trial.cpp harness/worker.cpp)
target_include_directories(bench_harness PUBLIC .)
# Without fused multiply-add, every side computes the same bits, as the checksums require.
target_compile_options(bench_harness PUBLIC -ffp-contract=off)

add_executable(bench main.cpp)
target_link_libraries(bench PRIVATE bench_harness app inlay::inlay)
set_property(SOURCE main.cpp PROPERTY COMPILE_DEFINITIONS
  "BENCH_BUILD=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${optimisation}\"")

# The peers again, with the instructions and the cost model that Inlay's own loops get.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  add_executable(bench_avx2 harness/avx2_main.cpp)
  set_target_properties(bench_avx2 PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(bench_avx2 PRIVATE bench_harness)
  target_compile_definitions(bench_avx2 PRIVATE BENCH_AVX2)
  target_compile_options(bench_avx2 PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt
                         $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
  set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_DEFINITIONS
               "BENCH_AVX2_PROGRAM=\"$<TARGET_FILE:bench_avx2>\"")
  add_dependencies(bench bench_avx2)
endif()

# bench_add([PEER] SOURCES ... [LIBRARIES ...]): adds files that register scenarios or sides, which
# the report lists in the order added. A PEER is built a second time with AVX2.
function(bench_add)
  cmake_parse_arguments(PARSE_ARGV 0 arg "PEER" "" "SOURCES;LIBRARIES")
  set(programs bench)
  if(arg_PEER AND TARGET bench_avx2)
    list(APPEND programs bench_avx2)
  endif()
  foreach(program IN LISTS programs)
    target_sources(${program} PRIVATE ${arg_SOURCES})
    target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
  endforeach()
endfunction()

# Core
bench_add(SOURCES core/scenarios.cpp core/inlay.cpp core/wear.cpp compile/user_inlay.cpp
                  compile/user_schema.cpp)
set(compile_settings "BENCH_COMPILER=\"${CMAKE_CXX_COMPILER}\""
                     "BENCH_SOURCE_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
if(TARGET EnTT::EnTT)
  bench_add(PEER SOURCES core/entt.cpp LIBRARIES EnTT::EnTT)
  bench_add(SOURCES compile/user_entt.cpp)
  list(APPEND compile_settings
    "BENCH_ENTT_INCLUDES=\"$<JOIN:$<TARGET_PROPERTY:EnTT::EnTT,INTERFACE_INCLUDE_DIRECTORIES>,:>\"")
endif()
foreach(flecs flecs::flecs_static flecs::flecs)
  if(TARGET ${flecs})
    bench_add(PEER SOURCES core/flecs.cpp LIBRARIES ${flecs})
    set(flecs_library ${flecs})
    bench_add(SOURCES compile/user_flecs.cpp)
    list(APPEND compile_settings
      "BENCH_FLECS_INCLUDES=\"$<JOIN:$<TARGET_PROPERTY:${flecs},INTERFACE_INCLUDE_DIRECTORIES>,:>\"")
    break()
  endif()
endforeach()
bench_add(PEER SOURCES core/arrays.cpp core/choices.cpp)
bench_add(SOURCES core/hash_map.cpp compile/user_arrays.cpp compile/compile_time.cpp)
set_property(SOURCE compile/compile_time.cpp PROPERTY COMPILE_DEFINITIONS ${compile_settings})

# Everyday worlds and code
bench_add(SOURCES everyday/scenarios.cpp everyday/inlay.cpp everyday/commands.cpp
                  everyday/scheduled.cpp everyday/via.cpp everyday/watched.cpp)
if(TARGET EnTT::EnTT)
  bench_add(PEER SOURCES everyday/entt.cpp)
endif()
if(flecs_library)
  bench_add(PEER SOURCES everyday/flecs.cpp)
endif()
bench_add(PEER SOURCES everyday/arrays.cpp)

# Schedule
bench_add(SOURCES schedule/overhead.cpp schedule/ordering.cpp)
if(TARGET economy_logic)
  bench_add(SOURCES schedule/threads.cpp LIBRARIES economy_logic)
endif()
if(TARGET EnTT::EnTT)
  bench_add(PEER SOURCES schedule/entt.cpp)
endif()

# Relation
bench_add(SOURCES relation/inlay.cpp relation/index.cpp relation/index_updates.cpp)
if(flecs_library)
  bench_add(PEER SOURCES relation/flecs.cpp)
endif()
bench_add(SOURCES relation/parent_array.cpp)

# Neighbour search and agent models
bench_add(SOURCES spatial/schelling.cpp spatial/wolf_sheep.cpp spatial/searches.cpp)
if(TARGET flock_logic)
  bench_add(SOURCES spatial/flocking.cpp LIBRARIES flock_logic)
endif()
find_package(nanoflann CONFIG QUIET)
if(TARGET nanoflann::nanoflann)
  bench_add(PEER SOURCES spatial/nanoflann.cpp LIBRARIES nanoflann::nanoflann inlay::inlay)
endif()

# Reflection and run-time types
bench_add(SOURCES reflect/define.cpp dynamic/blocks.cpp)

# Saves, SQL and history
if(TARGET inlay::io)
  bench_add(SOURCES io/inlay.cpp io/blueprint_adds.cpp io/partial.cpp LIBRARIES inlay::io)
  if(TARGET EnTT::EnTT)
    bench_add(SOURCES io/entt.cpp)
  endif()
  if(flecs_library)
    bench_add(SOURCES io/flecs.cpp)
  endif()
endif()
if(TARGET inlay::sql)
  bench_add(SOURCES sql/join.cpp LIBRARIES inlay::sql)
endif()
if(TARGET swarm_logic)
  bench_add(SOURCES history/inlay.cpp history/budget.cpp LIBRARIES swarm_logic inlay::history)
endif()

# Networking
if(TARGET inlay::net)
  bench_add(SOURCES net/inlay.cpp net/growth.cpp LIBRARIES inlay::net)
endif()

# The inspector
if(TARGET inlay::inspect AND TARGET swarm_logic AND TARGET inlay::httplib)
  bench_add(SOURCES inspect/inlay.cpp LIBRARIES inlay::inspect inlay::httplib)
endif()

# Python
if(TARGET python AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  _inlay_find_python()
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
  if(NOT lacks_numpy)
    bench_add(SOURCES python/scenarios.cpp LIBRARIES economy_logic flock_logic inlay::history)
    add_dependencies(bench python)
    set_property(SOURCE python/scenarios.cpp PROPERTY COMPILE_DEFINITIONS
      "BENCH_PYTHON=\"${Python_EXECUTABLE}\"" "BENCH_PYTHON_PATH=\"${PROJECT_BINARY_DIR}/python\""
      "BENCH_PYTHON_SIDES=\"${CMAKE_CURRENT_SOURCE_DIR}/python/sides.py\"")
  endif()
endif()

# Many ranks
if(TARGET inlay::mpi AND TARGET flock_logic AND MPIEXEC_EXECUTABLE)
  add_executable(bench_ranks mpi/ranks.cpp)
  target_link_libraries(bench_ranks PRIVATE flock_logic inlay::mpi)
  bench_add(SOURCES mpi/scenarios.cpp LIBRARIES flock_logic inlay::io)
  add_dependencies(bench bench_ranks)
  set_property(SOURCE mpi/scenarios.cpp PROPERTY COMPILE_DEFINITIONS
    "BENCH_MPIEXEC=\"${MPIEXEC_EXECUTABLE}\"" "BENCH_RANKS=\"$<TARGET_FILE:bench_ranks>\"")
endif()

if(BUILD_TESTING)
  add_executable(bench_mismatch main.cpp harness/mismatch_test.cpp)
  target_link_libraries(bench_mismatch PRIVATE bench_harness app inlay::inlay)
  add_test(NAME bench_command_line COMMAND "${PROJECT_SOURCE_DIR}/tests/bench/command_line.sh"
           $<TARGET_FILE:bench> $<TARGET_FILE:bench_mismatch>)
  set_tests_properties(bench_command_line PROPERTIES TIMEOUT 300)
endif()
