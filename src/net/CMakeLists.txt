inlay_find_dependencies(net)
if(NOT inlay_found)
  return()
endif()

inlay_library(net)
target_sources(inlay_net PRIVATE
  cipher.cpp client.cpp codec.cpp event_stream.cpp input_streams.cpp interpolation.cpp leaves.cpp
  lockstep.cpp memory_network.cpp mirror.cpp protocol.cpp replica.cpp request_tracker.cpp
  resources.cpp rollback.cpp rollback_host.cpp rollback_joiner.cpp server.cpp stream.cpp udp.cpp
  value_cache.cpp wire.cpp)
target_link_libraries(inlay_net PUBLIC inlay::history PRIVATE inlay::enet inlay::sodium)
inlay_includes_windows_h(udp.cpp)
# Without this, MSVC expects libsodium to be a DLL. With it, either kind links.
target_compile_definitions(inlay_net PRIVATE $<$<BOOL:${MSVC}>:SODIUM_STATIC=1>)
