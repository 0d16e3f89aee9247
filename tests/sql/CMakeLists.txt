inlay_test(sql_test LIBRARIES test_property test_town inlay::sql inlay::sqlite
           SOURCES cells_test.cpp join_test.cpp nan_test.cpp refusals_test.cpp sql_test.cpp
                   sqlite_file_test.cpp)

if(TARGET inlay::history)
  inlay_test(field_types_test LIBRARIES test_town inlay::history inlay::sql inlay::sqlite
             SOURCES field_types_test.cpp)

  inlay_math_test(math_types_test LIBRARIES test_town inlay::history inlay::sql inlay::sqlite
                  SOURCES math_types_test.cpp)
endif()
