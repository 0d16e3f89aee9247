add_library(test_online STATIC online.cpp)
target_compile_options(test_online PRIVATE ${inlay_unoptimised})
target_link_libraries(test_online PUBLIC test_town inlay::net)

inlay_test(net_test LIBRARIES test_online SOURCES
  delivery_test.cpp fields_test.cpp numbers_test.cpp outages_test.cpp ownership_test.cpp
  pauses_test.cpp refusals_test.cpp resources_test.cpp rollback_test.cpp server_test.cpp
  smoothing_test.cpp table.cpp udp_test.cpp wire_test.cpp)
inlay_includes_windows_h(udp_test.cpp)
set_property(SOURCE udp_test.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ${WIN32})
target_link_libraries(net_test PRIVATE $<$<BOOL:${WIN32}>:ws2_32>)

inlay_math_test(net_math_test LIBRARIES inlay::net SOURCES math_test.cpp)
