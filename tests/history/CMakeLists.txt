inlay_test(history_test LIBRARIES test_property test_town inlay::history SOURCES
  frame_loop_test.cpp hash_test.cpp locals_test.cpp math_test.cpp recording_test.cpp
  timeline_test.cpp)
if(TARGET inlay::sql)
  target_sources(history_test PRIVATE locals_sqlite_test.cpp)
  target_link_libraries(history_test PRIVATE inlay::sql)

  # scripts/platforms sets one platform's build of this against another's.
  add_executable(portable_files portable_files.cpp)
  target_link_libraries(portable_files PRIVATE test_town inlay::history inlay::sql)
  target_compile_options(portable_files PRIVATE ${inlay_unoptimised})
endif()
