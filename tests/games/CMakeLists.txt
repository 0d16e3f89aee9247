inlay_test(games_test SOURCES common_test.cpp swarm_test.cpp
           LIBRARIES demo_flags swarm_draw PNG::PNG)

add_test(NAME swarm_command_line COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/swarm_command_line.sh" $<TARGET_FILE:swarm>)
if(SDL2_FOUND)
  add_test(NAME swarm_window COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/swarm_window.sh" $<TARGET_FILE:swarm>)
  set_tests_properties(swarm_window PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 120)
endif()
