inlay_test(schedule_test LIBRARIES test_property SOURCES
  changes_test.cpp distributions_test.cpp event_tap_test.cpp event_values_test.cpp events_test.cpp
  fields_test.cpp frames_test.cpp locals_test.cpp random_test.cpp sets_test.cpp states_test.cpp
  systems_test.cpp)
inlay_test(schedule_threads_test LABELS threads LIBRARIES test_property SOURCES
  determinism_test.cpp threads_test.cpp)
inlay_test(schedule_memory_test SOURCES memory_test.cpp LIBRARIES test_allocations)
inlay_compile_errors(compile_errors.cpp)

# Not under ThreadSanitizer, which cannot see inside Debian's oneTBB.
if(TARGET inlay::tbb)
  find_package(TBB CONFIG REQUIRED)
  inlay_test(schedule_tbb_test SOURCES tbb_test.cpp LIBRARIES inlay::tbb TBB::tbb)
endif()
