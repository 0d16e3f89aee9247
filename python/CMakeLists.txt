# The Python package, which the target `python` puts together in this folder's build directory.
_inlay_find_python()
if(SKBUILD AND NOT inlay_found)
  message(FATAL_ERROR "The Python package needs the libraries that docs/python.md lists.")
elseif(NOT inlay_found)
  return()
endif()

set(package "${CMAKE_CURRENT_BINARY_DIR}/inlay")
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" inlay/*.py inlay/*.pyi inlay/py.typed)
foreach(file IN LISTS files)
  add_custom_command(OUTPUT ${file} DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${file}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/${file}" ${file})
endforeach()
list(TRANSFORM files PREPEND "${CMAKE_CURRENT_BINARY_DIR}/")
add_custom_target(python ALL DEPENDS ${files})

inlay_python_module(python_native module.cpp NAME _native)
set_target_properties(python_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
add_dependencies(python python_native)

foreach(demo economy flock)
  inlay_python_module(python_${demo} ../games/${demo}/python.cpp NAME ${demo})
  target_link_libraries(python_${demo} PRIVATE ${demo}_logic)
  set_target_properties(python_${demo} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}/demos")
  add_dependencies(python python_${demo})
endforeach()

install(DIRECTORY "${package}" DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)

if(BUILD_TESTING)
  add_subdirectory(../tests/python "${PROJECT_BINARY_DIR}/tests/python")
endif()
