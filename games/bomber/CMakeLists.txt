if(NOT TARGET kit)
  message(FATAL_ERROR "Bomber needs other folders too, so copy it as Inlay's docs/games.md says.")
endif()

add_library(bomber_logic STATIC bombs.cpp bots.cpp game.cpp rounds.cpp)
target_link_libraries(bomber_logic PUBLIC kit)
inlay_embed(bomber_logic bomber.xml classic.map)

add_executable(bomber main.cpp screen.cpp)
target_link_libraries(bomber PRIVATE bomber_logic demo_online kit_keys)
inlay_embed(bomber bomber.keys)
