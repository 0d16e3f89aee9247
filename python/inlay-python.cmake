# Builds extension modules for Python. Both Inlay's build and its installed package read this file.
# The bindings are compiled in the user's project, so that they suit its Python and its pybind11.

# _inlay_find_python([REQUIRED]): sets inlay_found, or says what is missing.
macro(_inlay_find_python)
  find_package(Python 3.10 QUIET ${ARGN} COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    # A pybind11 from pip or conda says where it is.
    execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir ERROR_QUIET
                    OUTPUT_VARIABLE inlay_pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE)
    find_package(pybind11 2.10 CONFIG QUIET ${ARGN} HINTS "${inlay_pybind11_hint}")
  endif()
  set(inlay_found TRUE)
  foreach(inlay_need Python::Module pybind11::headers inlay::sql inlay::history)
    if(inlay_found AND NOT TARGET ${inlay_need})
      message(STATUS "${inlay_need} not found: skipping Python")
      set(inlay_found FALSE)
    endif()
  endforeach()
endmacro()

# inlay_python_module(TARGET SOURCE... [NAME name]): the extension module of that name, or else of
# the target's, with its type stubs beside it. One source calls inlay::python::expose.
function(inlay_python_module target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" NAME "")
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  _inlay_find_python(REQUIRED)
  if(NOT inlay_found)
    message(FATAL_ERROR "inlay_python_module needs inlay::sql and inlay::history.")
  endif()

  if(NOT TARGET inlay_python)
    file(GLOB sources CONFIGURE_DEPENDS "${here}/src/*.cpp")
    add_library(inlay_python STATIC EXCLUDE_FROM_ALL ${sources})
    target_link_libraries(inlay_python PUBLIC inlay::sql inlay::history pybind11::headers Python::Module)
    target_compile_definitions(inlay_python PRIVATE INLAY_OWN_SOURCE)
    set_target_properties(inlay_python PROPERTIES POSITION_INDEPENDENT_CODE ON
                          CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()

  if(NOT arg_NAME)
    set(arg_NAME ${target})
  endif()
  Python_add_library(${target} MODULE WITH_SOABI ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE inlay_python)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_NAME} CXX_VISIBILITY_PRESET hidden)
  # Otherwise two modules would share what their libraries keep for types of the same name.
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
  if(NOT arg_NAME STREQUAL "_native")
    add_custom_command(TARGET ${target} POST_BUILD VERBATIM COMMAND "${CMAKE_COMMAND}" -E copy
                       "${here}/model.pyi" "$<TARGET_FILE_DIR:${target}>/${arg_NAME}.pyi")
  endif()
endfunction()
