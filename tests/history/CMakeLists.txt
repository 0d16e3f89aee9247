inlay_test(history_test LIBRARIES test_property test_town inlay::history SOURCES
  frame_loop_test.cpp hash_test.cpp math_test.cpp recording_test.cpp timeline_test.cpp)
