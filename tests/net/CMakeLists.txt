add_library(test_online STATIC online.cpp)
target_compile_options(test_online PRIVATE ${inlay_unoptimised})
target_link_libraries(test_online PUBLIC test_town inlay::net)

inlay_test(net_test LIBRARIES test_online SOURCES
  delivery_test.cpp fields_test.cpp numbers_test.cpp outages_test.cpp ownership_test.cpp
  pauses_test.cpp refusals_test.cpp resources_test.cpp rollback_test.cpp server_test.cpp
  smoothing_test.cpp table.cpp udp_test.cpp wire_test.cpp)

find_path(GLM_INCLUDE_DIR glm/glm.hpp)
find_package(Eigen3 QUIET NO_MODULE)
if(GLM_INCLUDE_DIR AND TARGET Eigen3::Eigen)
  inlay_test(net_math_test LIBRARIES inlay::net Eigen3::Eigen SOURCES math_test.cpp)
  target_include_directories(net_math_test SYSTEM PRIVATE "${GLM_INCLUDE_DIR}")
else()
  message(STATUS "glm or Eigen is missing: skipping the tests that replicate their types")
endif()
