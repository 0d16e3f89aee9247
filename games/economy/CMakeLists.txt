add_library(economy_logic STATIC bank.cpp economy.cpp firms.cpp households.cpp parameters.cpp week.cpp)
target_include_directories(economy_logic PUBLIC ..)
target_link_libraries(economy_logic PUBLIC inlay::inlay)
# It is also part of a Python module.
set_target_properties(economy_logic PROPERTIES POSITION_INDEPENDENT_CODE ON)
if(NOT TARGET demo_session)
  return()
endif()

add_executable(economy assignments.cpp chart.cpp csv.cpp main.cpp options.cpp series.cpp)
target_link_libraries(economy PRIVATE economy_logic demo_session demo_window)
