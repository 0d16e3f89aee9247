add_library(flock_logic STATIC flock.cpp)
target_include_directories(flock_logic PUBLIC ..)
target_link_libraries(flock_logic PUBLIC inlay::inlay)
# It is also part of a Python module.
set_target_properties(flock_logic PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT TARGET demo_session)
  return()
endif()

add_executable(flock draw.cpp main.cpp)
target_link_libraries(flock PRIVATE flock_logic demo_session demo_window)
