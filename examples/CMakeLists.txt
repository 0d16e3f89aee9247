# Each example is a test: it must print what its "Output" comment says.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE inlay::inlay)
  target_compile_options(example_${name} PRIVATE ${inlay_unoptimised})
  set_target_properties(example_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  if(BUILD_TESTING)
    add_test(NAME example_${name}
             COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:example_${name}>"
                     "-DSOURCE=${source}" -P "${PROJECT_SOURCE_DIR}/tests/docs/check_output.cmake")
  endif()
endforeach()
