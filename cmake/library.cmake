# The option that keeps the compiler from fusing a multiplication and an addition. clang-cl ignores
# the usual spelling, and fuses. MSVC fuses only under /fp:fast or /fp:contract. A package that was
# built by one of those two serves the other too, so this is a generator expression.
if(MSVC)
  set(inlay_no_fusing "$<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>")
else()
  set(inlay_no_fusing "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>")
endif()

# inlay_library(NAME): declares the library that users link as inlay::NAME.
function(inlay_library name)
  set(target inlay_${name})
  set(file_name ${target})
  if(name STREQUAL "inlay")
    set(file_name inlay)
  endif()
  add_library(${target})
  add_library(inlay::${name} ALIAS ${target})
  # Position independent, so that a plugin can carry its own copy. A DLL exports every function, and
  # nothing needs a variable from one.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME ${file_name} POSITION_INDEPENDENT_CODE ON
    WINDOWS_EXPORT_ALL_SYMBOLS ON UNITY_BUILD ${INLAY_UNITY} UNITY_BUILD_BATCH_SIZE 36
    VERSION ${inlay_VERSION} INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_definitions(${target} PRIVATE INLAY_OWN_SOURCE)
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition;-Wno-subobject-linkage>")
  if(MSVC)
    target_compile_options(${target} PRIVATE /bigobj /utf-8)
    target_compile_definitions(${target} PRIVATE _CRT_SECURE_NO_WARNINGS)
  elseif(MINGW)
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
  endif()
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${inlay_SOURCE_DIR}/include>
           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE ${inlay_SOURCE_DIR}/src)
  set_property(GLOBAL APPEND PROPERTY INLAY_LIBRARIES ${target})
endfunction()

# inlay_includes_windows_h(SOURCE...): keeps that header's macros out of the target's other files.
function(inlay_includes_windows_h)
  if(WIN32)
    set_source_files_properties(${ARGN} PROPERTIES
      SKIP_UNITY_BUILD_INCLUSION ON COMPILE_DEFINITIONS "NOMINMAX=1;WIN32_LEAN_AND_MEAN")
  endif()
endfunction()
