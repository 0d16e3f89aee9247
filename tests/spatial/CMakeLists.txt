inlay_test(spatial_test LIBRARIES test_property SOURCES
  grid_model_test.cpp grid_test.cpp neighbours_model_test.cpp neighbours_test.cpp)
inlay_test(spatial_threads_test LABELS threads SOURCES threads_test.cpp)
inlay_compile_errors(compile_errors.cpp)
