# inlay_library(NAME): declares the library that users link as inlay::NAME.
function(inlay_library name)
  set(target inlay_${name})
  set(file_name ${target})
  if(name STREQUAL "inlay")
    set(file_name inlay)
  endif()
  add_library(${target})
  add_library(inlay::${name} ALIAS ${target})
  # Position independent, so that a plugin can carry its own copy.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME ${file_name} POSITION_INDEPENDENT_CODE ON
    WINDOWS_EXPORT_ALL_SYMBOLS ON UNITY_BUILD ${INLAY_UNITY} UNITY_BUILD_BATCH_SIZE 36
    VERSION ${inlay_VERSION} INSTALL_RPATH $ORIGIN)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition;-Wno-subobject-linkage>")
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${inlay_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${inlay_SOURCE_DIR}/src)
  set_property(GLOBAL APPEND PROPERTY INLAY_LIBRARIES ${target})
endfunction()
