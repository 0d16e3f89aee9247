inlay_test(dynamic_test SOURCES
  links_test.cpp queries_test.cpp redefine_test.cpp systems_test.cpp trackers_test.cpp
  values_test.cpp world_test.cpp)
inlay_test(dynamic_threads_test LABELS threads SOURCES threads_test.cpp)

# The mirror is an outside module: it is built with only the public headers on its path.
add_library(test_mirror STATIC mirror.cpp)
target_link_libraries(test_mirror PUBLIC inlay::inlay)
target_compile_options(test_mirror PRIVATE ${inlay_unoptimised})
inlay_test(dynamic_mirror_test SOURCES mirror_test.cpp LIBRARIES test_mirror)

if(TARGET inlay::io)
  inlay_test(dynamic_saves_test SOURCES saves_test.cpp LIBRARIES test_mirror inlay::io)
endif()
