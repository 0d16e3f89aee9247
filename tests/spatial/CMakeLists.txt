inlay_test(spatial_test LIBRARIES test_property SOURCES
  grid_model_test.cpp grid_test.cpp neighbours_model_test.cpp neighbours_test.cpp)
inlay_test(spatial_threads_test LABELS threads SOURCES threads_test.cpp)
inlay_test(spatial_rounding_test OPTIMISED SOURCES rounding_test.cpp)
inlay_compile_errors(compile_errors.cpp)

if(TARGET inlay::io)
  inlay_test(spatial_saves_test LIBRARIES inlay::io SOURCES saves_test.cpp)
endif()

inlay_math_test(spatial_math_test SOURCES math_test.cpp)
