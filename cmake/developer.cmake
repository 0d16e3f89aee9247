# Settings for work on Inlay itself. A project that embeds Inlay never reads this file.

option(INLAY_WERROR "Treat warnings as errors" OFF)
option(INLAY_FUZZ "Build the libFuzzer targets, with clang" OFF)
set(INLAY_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Inlay's figures are those of a plain -O2, so that is what its own programs get.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ${INLAY_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

if(MSVC)
  add_compile_options(/W3 /bigobj /utf-8 $<$<BOOL:${INLAY_WERROR}>:/WX>)
  add_compile_definitions(_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wconversion -Wshadow $<$<BOOL:${INLAY_WERROR}>:-Werror>
                      $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
if(MINGW)
  add_compile_options(-Wa,-mbig-obj)
endif()
if(INLAY_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(INLAY_SANITIZE)
  add_compile_options(-fsanitize=${INLAY_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${INLAY_SANITIZE})
endif()
