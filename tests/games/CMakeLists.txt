inlay_test(games_test SOURCES common_test.cpp economy_test.cpp swarm_test.cpp
           LIBRARIES demo_session economy_logic swarm_draw PNG::PNG)

foreach(game swarm economy)
  add_test(NAME ${game}_command_line
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${game}_command_line.sh" $<TARGET_FILE:${game}>)
endforeach()
if(SDL2_FOUND)
  add_test(NAME swarm_window
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/swarm_window.sh" $<TARGET_FILE:swarm>)
  set_tests_properties(swarm_window PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endif()
add_test(NAME same_everywhere
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/same_everywhere.sh" "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
if(TARGET space)
  add_test(NAME space_command_line COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/space_command_line.sh" $<TARGET_FILE:space>)
endif()
