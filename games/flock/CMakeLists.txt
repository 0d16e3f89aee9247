add_library(flock_logic STATIC flock.cpp)
target_include_directories(flock_logic PUBLIC ..)
target_link_libraries(flock_logic PUBLIC inlay::inlay)

add_executable(flock draw.cpp main.cpp)
target_link_libraries(flock PRIVATE flock_logic demo_session demo_window)
