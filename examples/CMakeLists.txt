# inlay_example(NAME SOURCE LIBRARY...): a program that is also a test. It must print what its
# "Output" comment says.
function(inlay_example name source)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE inlay::inlay ${ARGN})
  target_compile_options(example_${name} PRIVATE ${inlay_unoptimised})
  set_target_properties(example_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(BUILD_TESTING)
    add_test(NAME example_${name}
             COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:example_${name}>"
                     "-DSOURCE=${source}" -P "${PROJECT_SOURCE_DIR}/tests/docs/check_output.cmake")
  endif()
endfunction()

# inlay_examples(PREFIX FOLDER): one for each file of the folder whose modules are built.
function(inlay_examples prefix folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    file(STRINGS "${source}" modules REGEX "^#include <inlay/(io|sql|history|net|inspect).hpp>")
    list(TRANSFORM modules REPLACE ".*/([a-z]+).*" "inlay::\\1")
    foreach(module IN LISTS modules)
      if(NOT TARGET ${module})
        set(name "")
      endif()
    endforeach()
    if(name)
      inlay_example(${prefix}${name} ${source} ${modules})
    endif()
  endforeach()
endfunction()

inlay_examples("" "${CMAKE_CURRENT_SOURCE_DIR}")
# The short programs that open the manual's pages.
inlay_examples(first_ "${CMAKE_CURRENT_SOURCE_DIR}/first")
if(BUILD_TESTING)
  # A program written against a release keeps working. These are never edited.
  inlay_examples(released_ "${PROJECT_SOURCE_DIR}/tests/compatibility/first_release")
endif()

# tests/mpi runs these on several ranks. The second is a program for ./run.
if(TARGET inlay::mpi AND TARGET app)
  add_executable(example_gossip mpi/gossip.cpp)
  target_link_libraries(example_gossip PRIVATE inlay::mpi)
  target_compile_options(example_gossip PRIVATE ${inlay_unoptimised})
  set_target_properties(example_gossip PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_executable(pasture mpi/pasture.cpp)
  target_link_libraries(pasture PRIVATE inlay::mpi app)
  if(BUILD_TESTING)
    inlay_mpi_test(examples_on_ranks examples.sh pasture example_gossip)
  endif()
endif()

include(libraries/recipes.cmake)
foreach(name glm box2d imgui lua)
  if(TARGET recipe_${name})
    inlay_example(${name} "${CMAKE_CURRENT_SOURCE_DIR}/libraries/${name}/main.cpp" recipe_${name})
  endif()
endforeach()
