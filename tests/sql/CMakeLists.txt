inlay_test(sql_test LIBRARIES test_property test_town inlay::sql inlay::sqlite
           SOURCES cells_test.cpp join_test.cpp nan_test.cpp refusals_test.cpp sql_test.cpp
                   sqlite_file_test.cpp)

if(TARGET inlay::history)
  inlay_test(field_types_test LIBRARIES test_town inlay::history inlay::sql inlay::sqlite
             SOURCES field_types_test.cpp)

  find_path(GLM_INCLUDE_DIR glm/glm.hpp)
  find_package(Eigen3 QUIET NO_MODULE)
  if(GLM_INCLUDE_DIR AND TARGET Eigen3::Eigen)
    inlay_test(math_types_test LIBRARIES test_town inlay::history inlay::sql inlay::sqlite Eigen3::Eigen
               SOURCES math_types_test.cpp)
    target_include_directories(math_types_test SYSTEM PRIVATE "${GLM_INCLUDE_DIR}")
  else()
    message(STATUS "glm or Eigen is missing: skipping the tests of their types")
  endif()
endif()
