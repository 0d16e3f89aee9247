add_library(test_property STATIC support/property.cpp)
target_include_directories(test_property PUBLIC .)
target_link_libraries(test_property PRIVATE GTest::gtest)
if(rapidcheck_FOUND)
  target_link_libraries(test_property PRIVATE rapidcheck)
  target_compile_definitions(test_property PRIVATE WITH_RAPIDCHECK)
endif()
target_compile_options(test_property PRIVATE ${inlay_unoptimised})

add_library(test_allocations OBJECT support/allocations.cpp)
target_include_directories(test_allocations PUBLIC .)

add_subdirectory(core)
add_subdirectory(schedule)
add_subdirectory(relation)
add_subdirectory(spatial)
add_subdirectory(reflect)
add_subdirectory(dynamic)
foreach(module io sql history net inspect mpi)
  if(TARGET inlay::${module})
    add_subdirectory(${module})
  else()
    message(STATUS "inlay::${module} is not built: skipping its tests")
  endif()
endforeach()
if(TARGET inlay::io)
  add_subdirectory(hardening)
endif()
add_subdirectory(libraries)
if(TARGET inlay::sql AND TARGET inlay::net)
  add_subdirectory(fuzz)
else()
  message(STATUS "The fuzzers and the soak test need inlay::sql and inlay::net: skipping them")
endif()

add_test(NAME docs COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
         -P "${CMAKE_CURRENT_SOURCE_DIR}/docs/check_docs.cmake")
add_test(NAME layers COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}"
                             -P "${CMAKE_CURRENT_SOURCE_DIR}/layers.cmake")

add_test(NAME consumers COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/quick.sh"
         "${CMAKE_CXX_COMPILER}" "${PROJECT_BINARY_DIR}")
set_tests_properties(consumers PROPERTIES LABELS builds COST 100)
# Only so that clang-tidy sees it.
add_library(consumer OBJECT EXCLUDE_FROM_ALL packaging/main.cpp)
target_link_libraries(consumer PRIVATE inlay::inlay)

add_library(foreign_macros OBJECT packaging/foreign_macros.cpp)
target_link_libraries(foreign_macros PRIVATE inlay::inlay $<TARGET_NAME_IF_EXISTS:inlay::mpi>)
target_compile_definitions(foreign_macros PRIVATE $<$<TARGET_EXISTS:inlay::mpi>:WITH_MPI>)
target_compile_options(foreign_macros PRIVATE ${inlay_unoptimised})

find_package(SDL2 QUIET)
if(INLAY_BUILD_PROGRAMS AND INLAY_INSTALL AND SDL2_FOUND AND TARGET inlay::inspect AND TARGET inlay::net)
  add_test(NAME copied_games COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/packaging/copied_games.sh"
           "${CMAKE_CXX_COMPILER}" "${PROJECT_BINARY_DIR}")
  set_tests_properties(copied_games PROPERTIES LABELS builds COST 100 SKIP_RETURN_CODE 77 TIMEOUT 600)
  # Only so that clang-tidy sees it.
  add_library(starter OBJECT EXCLUDE_FROM_ALL ../starter/game.cpp ../starter/main.cpp ../starter/screen.cpp)
  target_include_directories(starter PRIVATE ../starter)
  target_compile_definitions(starter PRIVATE WITH_INSPECTOR "SOURCE_FOLDER=\"starter\"")
  target_link_libraries(starter PRIVATE inlay::inspect SDL2::SDL2)
endif()
