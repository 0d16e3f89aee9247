include("${PROJECT_SOURCE_DIR}/examples/libraries/recipes.cmake")

foreach(name box2d imgui lua)
  if(TARGET recipe_${name})
    list(APPEND sources ${name}_test.cpp)
    list(APPEND recipes recipe_${name})
  endif()
endforeach()
if(NOT sources)
  return()
endif()
inlay_test(libraries_test SOURCES ${sources} LIBRARIES ${recipes})

# Built as C++, Lua raises errors by exceptions and not by longjmp. It comes before the C build on
# the linker's line, and so takes its place.
find_library(INLAY_lua_cxx_LIBRARY lua5.4-c++)
if(TARGET recipe_lua AND INLAY_lua_cxx_LIBRARY)
  add_executable(lua_as_cxx_test $<TARGET_OBJECTS:libraries_test>)
  add_dependencies(lua_as_cxx_test libraries_test)
  target_link_libraries(lua_as_cxx_test PRIVATE
    $<TARGET_FILE:recipe_lua> ${INLAY_lua_cxx_LIBRARY} GTest::gmock_main ${recipes})
  add_test(NAME lua_as_cxx_test COMMAND lua_as_cxx_test --gtest_brief=1 --gtest_filter=Lua*)
endif()
