find_package(Threads REQUIRED)

inlay_library(inlay)
target_link_libraries(inlay_inlay PUBLIC Threads::Threads)
if(INLAY_STRICT_FLOAT)
  target_compile_options(inlay_inlay PUBLIC
    $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-ffp-contract=off>)
endif()

add_subdirectory(core)
add_subdirectory(schedule)
add_subdirectory(relation)
add_subdirectory(reflect)
add_subdirectory(tbb)
add_subdirectory(io)
add_subdirectory(sql)
add_subdirectory(history)
add_subdirectory(net)
add_subdirectory(inspect)
