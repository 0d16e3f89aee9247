inlay_test(redefine_test SOURCES redefine_test.cpp)
