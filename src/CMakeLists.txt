find_package(Threads REQUIRED)

inlay_library(inlay)
target_link_libraries(inlay_inlay PUBLIC Threads::Threads)
if(INLAY_STRICT_FLOAT)
  target_compile_options(inlay_inlay PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:${inlay_no_fusing}>")
endif()

target_sources(inlay_inlay PRIVATE support/nearest.cpp support/text.cpp support/type_names.cpp)
add_subdirectory(core)
add_subdirectory(schedule)
add_subdirectory(relation)
add_subdirectory(spatial)
add_subdirectory(reflect)
add_subdirectory(dynamic)
foreach(module tbb io sql history net inspect mpi)
  if(module IN_LIST INLAY_MODULES)
    add_subdirectory(${module})
  endif()
endforeach()

add_custom_target(inlay_single_header
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DOUTPUT=${PROJECT_BINARY_DIR}/inlay.hpp"
          -P "${PROJECT_SOURCE_DIR}/cmake/single_header.cmake"
  COMMENT "Writing ${PROJECT_BINARY_DIR}/inlay.hpp")
