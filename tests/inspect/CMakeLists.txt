# For the browser tests, which cli/ adds.
add_executable(page_game page_game.cpp)
target_link_libraries(page_game PRIVATE test_town inlay::inspect)
target_compile_options(page_game PRIVATE ${inlay_unoptimised})

if(NOT TARGET inlay::httplib)
  message(STATUS "cpp-httplib not found: skipping the inspector's tests")
  return()
endif()

inlay_test(inspect_test LABELS threads
           SOURCES api_test.cpp editing_test.cpp finding_test.cpp http_test.cpp time_test.cpp user_code_test.cpp
           LIBRARIES test_town inlay::inspect inlay::httplib inlay::json)
target_compile_definitions(inspect_test PRIVATE $<$<BOOL:${WIN32}>:WIN32_LEAN_AND_MEAN>)
