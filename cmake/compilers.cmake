# Stops with one sentence where the compiler would give pages. core/detail/config.hpp checks the
# same versions, for builds without CMake.
block()
  set(oldest_GNU 11)
  set(oldest_Clang 16)
  set(oldest_AppleClang 16)
  set(oldest_MSVC 19.38)
  set(oldest "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  if(oldest AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS oldest)
    message(FATAL_ERROR "Inlay needs ${CMAKE_CXX_COMPILER_ID} ${oldest} or later, and this is "
                        "${CMAKE_CXX_COMPILER_VERSION}: choose another with -DCMAKE_CXX_COMPILER.")
  endif()
  if(CMAKE_SYSTEM_NAME STREQUAL "Darwin" AND CMAKE_OSX_DEPLOYMENT_TARGET
     AND CMAKE_OSX_DEPLOYMENT_TARGET VERSION_LESS 14)
    message(FATAL_ERROR "Inlay needs a CMAKE_OSX_DEPLOYMENT_TARGET of 14 or later, for std::pmr "
                        "and for std::to_chars of floating-point numbers.")
  endif()
endblock()
