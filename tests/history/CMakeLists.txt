inlay_test(history_test LIBRARIES test_property test_town inlay::history SOURCES
  frame_loop_test.cpp hash_test.cpp locals_test.cpp math_test.cpp recording_test.cpp
  timeline_test.cpp)
if(TARGET inlay::sql)
  target_sources(history_test PRIVATE locals_sqlite_test.cpp)
  target_link_libraries(history_test PRIVATE inlay::sql)
endif()
