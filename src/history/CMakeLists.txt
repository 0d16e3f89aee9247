inlay_find_dependencies(history)
if(NOT inlay_found)
  return()
endif()

inlay_library(history)
target_sources(inlay_history PRIVATE
  chunks.cpp diff.cpp hash.cpp inputs.cpp math.cpp playback.cpp recorder.cpp recording.cpp
  sync_test.cpp timeline.cpp)
target_link_libraries(inlay_history PUBLIC inlay::io)
# Whatever INLAY_STRICT_FLOAT says: the exact sums and products there depend on it.
set_property(SOURCE math.cpp PROPERTY COMPILE_OPTIONS
  "$<IF:$<BOOL:${MSVC}>,/fp:precise,-fno-fast-math>" "${inlay_no_fusing}")
