if(NOT TARGET PkgConfig::INLAY_httplib)
  message(STATUS "cpp-httplib not found: skipping the inspector's tests")
  return()
endif()

inlay_test(inspect_test LABELS threads SOURCES api_test.cpp http_test.cpp
           LIBRARIES test_town inlay::inspect PkgConfig::INLAY_httplib inlay::json)
