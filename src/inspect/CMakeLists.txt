inlay_find_dependencies(inspect)
if(NOT inlay_found)
  return()
endif()

inlay_library(inspect)
target_sources(inlay_inspect PRIVATE
  api.cpp browse.cpp edits.cpp http.cpp inspector.cpp live.cpp map.cpp page.cpp reports.cpp)
target_link_libraries(inlay_inspect PUBLIC inlay::history PRIVATE
  inlay::sql inlay::microhttpd $<BUILD_INTERFACE:inlay::json>)
file(GLOB page CONFIGURE_DEPENDS page/*)
inlay_embed(inlay_inspect ${page})
