inlay_test(out_of_memory_test SOURCES out_of_memory_test.cpp LIBRARIES test_allocations inlay::io)
inlay_test(soak_test SOURCES soak_test.cpp LIBRARIES test_online inlay::sql)
