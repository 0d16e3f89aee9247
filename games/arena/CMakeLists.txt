if(NOT TARGET kit)
  message(FATAL_ERROR "Arena needs other folders too, so copy it as Inlay's docs/games.md says.")
endif()

add_library(arena_logic STATIC combat.cpp game.cpp minds.cpp waves.cpp)
target_link_libraries(arena_logic PUBLIC kit)
inlay_embed(arena_logic arena.xml foundry.map)

add_executable(arena main.cpp screen.cpp views.cpp)
target_link_libraries(arena PRIVATE arena_logic demo_session kit_keys)
inlay_embed(arena arena.keys)
