inlay_test(core_test LABELS threads SOURCES
  components_test.cpp entities_test.cpp erased_test.cpp loops_test.cpp observers_test.cpp
  snapshots_test.cpp)
