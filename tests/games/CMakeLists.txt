inlay_test(games_test SOURCES common_test.cpp economy_test.cpp flock_test.cpp swarm_test.cpp
           LIBRARIES demo_session economy_logic flock_logic swarm_draw PNG::PNG)

foreach(game swarm economy flock)
  add_test(NAME ${game}_command_line
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${game}_command_line.sh" $<TARGET_FILE:${game}>)
endforeach()
foreach(topic load parameters)
  add_test(NAME economy_${topic}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/economy_${topic}.sh" $<TARGET_FILE:economy>)
endforeach()
foreach(game swarm bomber arena flock)
  if(SDL2_FOUND AND TARGET ${game})
    add_test(NAME ${game}_window
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${game}_window.sh" $<TARGET_FILE:${game}>)
    set_tests_properties(${game}_window PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
  endif()
endforeach()
add_test(NAME same_everywhere
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/same_everywhere.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
if(TARGET space)
  inlay_test(space_test SOURCES space_test.cpp LIBRARIES space_logic)
  add_test(NAME space_command_line COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/space_command_line.sh" $<TARGET_FILE:space>)
endif()
function(inspector_test name game script)
  if(TARGET ${game} AND TARGET inlay::inspect)
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${script}" $<TARGET_FILE:${game}>)
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
  endif()
endfunction()
inspector_test(space_pause space space_pause.sh)
inspector_test(economy_restore economy economy_restore.sh)
foreach(game arena bomber flock space swarm)
  inspector_test(${game}_edits ${game} edits.sh)
endforeach()
foreach(game arena bomber space)
  if(TARGET ${game})
    add_test(NAME ${game}_old_recording
             COMMAND ${game} --headless --replay "${CMAKE_CURRENT_SOURCE_DIR}/files/${game}-0.1.replay")
  endif()
endforeach()
if(TARGET bomber)
  inlay_test(tile_games_test SOURCES arena_test.cpp bomber_test.cpp kit_test.cpp
             LIBRARIES arena_logic bomber_logic kit_keys)
  foreach(game bomber arena)
    add_test(NAME ${game}_command_line
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${game}_command_line.sh" $<TARGET_FILE:${game}>)
  endforeach()
endif()
