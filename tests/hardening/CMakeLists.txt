inlay_test(out_of_memory_test SOURCES out_of_memory_test.cpp LIBRARIES test_allocations inlay::io)
if(TARGET inlay::sql AND TARGET inlay::net)
  inlay_test(soak_test SOURCES rollback_soak_test.cpp soak_test.cpp LIBRARIES test_online inlay::sql)
endif()
