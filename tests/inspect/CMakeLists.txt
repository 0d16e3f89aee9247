inlay_test(inspect_test LABELS threads SOURCES api_test.cpp http_test.cpp
           LIBRARIES test_town inlay::inspect inlay::httplib inlay::json)
