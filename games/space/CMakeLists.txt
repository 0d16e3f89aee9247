add_library(space_logic STATIC game.cpp online.cpp)
target_include_directories(space_logic PUBLIC ..)
target_link_libraries(space_logic PUBLIC inlay::net)
inlay_embed(space_logic space.xml)

add_executable(space main.cpp screen.cpp)
target_link_libraries(space PRIVATE space_logic demo_online)
