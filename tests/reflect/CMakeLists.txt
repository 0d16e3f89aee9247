inlay_test(reflect_test LIBRARIES test_property SOURCES
  by_hand_test.cpp clone_test.cpp enforce_test.cpp enums_test.cpp property_test.cpp schema_test.cpp
  states_test.cpp values_test.cpp)
inlay_compile_errors(compile_errors.cpp)
