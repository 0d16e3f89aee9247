add_library(swarm_logic STATIC baddies.cpp game.cpp player.cpp)
target_include_directories(swarm_logic PUBLIC ..)
target_link_libraries(swarm_logic PUBLIC inlay::io)
inlay_embed(swarm_logic swarm.xml)
# These let loops with a square root or a comparison vectorise. Neither changes a result.
target_compile_options(swarm_logic PRIVATE
  "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-fno-math-errno;-fno-trapping-math>")

add_library(swarm_draw STATIC draw.cpp)
target_link_libraries(swarm_draw PUBLIC swarm_logic demo_canvas)

add_executable(swarm main.cpp)
target_link_libraries(swarm PRIVATE swarm_draw demo_session demo_window)
