inlay_test(core_test LIBRARIES test_property SOURCES
  components_test.cpp entities_test.cpp forms_test.cpp internal_test.cpp loops_test.cpp model_test.cpp
  observers_test.cpp snapshots_test.cpp builder_test.cpp command_queue_test.cpp names_test.cpp
  any_of_test.cpp bulk_calls_test.cpp drop_test.cpp global_id_test.cpp spelling_test.cpp)
# One test needs two files that each have their own type of one name.
set_property(SOURCE loops_test.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
inlay_test(core_memory_test SOURCES memory_test.cpp memory_resource_test.cpp LIBRARIES test_allocations)
inlay_test(core_threads_test SOURCES threads_test.cpp LABELS threads)
inlay_test(core_vector_test OPTIMISED SOURCES vector_test.cpp)
inlay_compile_errors(compile_errors.cpp)
add_library(core_forward_declarations OBJECT forward_declarations.cpp)
target_link_libraries(core_forward_declarations PRIVATE inlay::inlay)
target_compile_options(core_forward_declarations PRIVATE ${inlay_unoptimised})

# The default of WorldOptions::checks is one for the whole program, even if its files disagree.
file(CONFIGURE OUTPUT without_ndebug.cpp CONTENT "#undef NDEBUG\n#include <inlay/core/world.hpp>\n")
add_library(core_with_ndebug OBJECT checks_default_test.cpp)
target_compile_definitions(core_with_ndebug PRIVATE NDEBUG)
target_compile_options(core_with_ndebug PRIVATE ${inlay_unoptimised})
target_link_libraries(core_with_ndebug PUBLIC inlay::inlay)
add_executable(core_checks_off)
add_executable(core_checks_on "${CMAKE_CURRENT_BINARY_DIR}/without_ndebug.cpp")
foreach(expected off on)
  target_link_libraries(core_checks_${expected} PRIVATE core_with_ndebug)
  set_target_properties(core_checks_${expected} PROPERTIES UNITY_BUILD OFF)
  add_test(NAME core_checks_${expected} COMMAND core_checks_${expected} ${expected})
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT BUILD_SHARED_LIBS)
  foreach(plugin core_plugin core_plugin_rebuilt)
    add_library(${plugin} MODULE plugin/plugin.cpp)
    target_include_directories(${plugin} PRIVATE ..)
    target_link_libraries(${plugin} PRIVATE inlay::inlay $<TARGET_NAME_IF_EXISTS:inlay::io>)
    target_compile_options(${plugin} PRIVATE ${inlay_unoptimised})
    # Exporting only its own functions is what lets a plugin be unloaded.
    set_target_properties(${plugin} PROPERTIES CXX_VISIBILITY_PRESET hidden)
    target_compile_options(${plugin} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
    target_link_options(${plugin} PRIVATE LINKER:--exclude-libs,ALL)
  endforeach()
  target_compile_definitions(core_plugin_rebuilt PRIVATE REBUILT)
  inlay_test(core_plugin_test SOURCES plugin/host_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
  add_dependencies(core_plugin_test core_plugin core_plugin_rebuilt)
  set_property(SOURCE plugin/host_test.cpp PROPERTY COMPILE_DEFINITIONS
    "FIRST_BUILD=\"$<TARGET_FILE:core_plugin>\""
    "SECOND_BUILD=\"$<TARGET_FILE:core_plugin_rebuilt>\"")
  set_property(SOURCE plugin/host_test.cpp plugin/plugin.cpp APPEND PROPERTY COMPILE_DEFINITIONS
    $<$<TARGET_EXISTS:inlay::io>:WITH_SAVES>)
endif()
