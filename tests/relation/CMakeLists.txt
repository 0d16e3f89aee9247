inlay_test(relation_test LIBRARIES test_property SOURCES
  hierarchy_test.cpp links_test.cpp model_test.cpp)
inlay_test(relation_index_test LABELS threads SOURCES index_test.cpp)
inlay_compile_errors(compile_errors.cpp)
