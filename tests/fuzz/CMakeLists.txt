add_library(fuzz_readers STATIC peers.cpp readers.cpp)
target_include_directories(fuzz_readers PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_options(fuzz_readers PRIVATE ${inlay_unoptimised})
target_link_libraries(fuzz_readers PUBLIC test_town test_online inlay::sql)

inlay_test(readers_test SOURCES readers_test.cpp LIBRARIES fuzz_readers)

add_library(fuzzer_main OBJECT fuzzer.cpp)
target_link_libraries(fuzzer_main PUBLIC fuzz_readers)
if(INLAY_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzzer_main -fsanitize=fuzzer)
endif()
