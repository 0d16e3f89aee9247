cmake_minimum_required(VERSION 3.25)
project(gems CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

# Inlay skips a module whose dependencies are missing. The game can do without the inspector.
set(INLAY_MODULES "io;history;sql;inspect" CACHE STRING "Inlay's optional modules to build")
include(get_inlay.cmake)
if(NOT TARGET inlay::history)
  message(FATAL_ERROR "The game needs inlay::history, whose packages Inlay's docs/installing.md lists.")
endif()
find_package(SDL2 REQUIRED)

add_executable(gems game.cpp main.cpp screen.cpp)
target_link_libraries(gems PRIVATE inlay::history $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2)
target_compile_definitions(gems PRIVATE "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}/\"")
if(TARGET inlay::inspect)
  target_link_libraries(gems PRIVATE inlay::inspect)
  target_compile_definitions(gems PRIVATE WITH_INSPECTOR)
endif()

if(MSVC)
  target_compile_options(gems PRIVATE /W3 /utf-8)
else()
  target_compile_options(gems PRIVATE -Wall -Wextra -Wconversion -Wshadow)
endif()

# Windows looks for SDL2.dll beside the program. Naming the program keeps the list from being empty.
if(WIN32)
  add_custom_command(TARGET gems POST_BUILD COMMAND_EXPAND_LISTS
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different
            $<TARGET_RUNTIME_DLLS:gems> $<TARGET_FILE:gems> $<TARGET_FILE_DIR:gems>)
endif()
