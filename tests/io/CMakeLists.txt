add_library(test_town STATIC town.cpp)
target_include_directories(test_town PUBLIC ..)
target_compile_definitions(test_town PUBLIC "TESTS_FOLDER=\"${PROJECT_SOURCE_DIR}/tests/\"")
target_compile_options(test_town PRIVATE ${inlay_unoptimised})
target_link_libraries(test_town PUBLIC inlay::io)

inlay_test(io_test LIBRARIES test_property test_town LABELS threads SOURCES
  blueprints_test.cpp distributed_test.cpp memory_resource_test.cpp partial_test.cpp replacing_test.cpp
  saves_test.cpp upgrades_test.cpp)
