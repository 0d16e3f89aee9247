inlay_find_dependencies(inspect)
if(NOT inlay_found)
  return()
endif()

inlay_library(inspect)
target_sources(inlay_inspect PRIVATE
  api.cpp browse.cpp edits.cpp event_history.cpp fields.cpp http.cpp inspector.cpp kept_states.cpp
  live.cpp map.cpp page.cpp queries.cpp reports.cpp router.cpp)
target_link_libraries(inlay_inspect PUBLIC inlay::history PRIVATE
  inlay::sql inlay::microhttpd $<BUILD_INTERFACE:inlay::json>)
inlay_includes_windows_h(http.cpp)
file(GLOB page CONFIGURE_DEPENDS page/*)
inlay_embed(inlay_inspect ${page})
