inlay_test(sql_test LIBRARIES test_property test_town inlay::sql inlay::sqlite
           SOURCES join_test.cpp nan_test.cpp sql_test.cpp sqlite_file_test.cpp)
