inlay_find_dependencies(sql)
if(NOT inlay_found)
  return()
endif()

inlay_library(sql)
target_sources(inlay_sql PRIVATE
  catalogue.cpp cells.cpp component_table.cpp database.cpp entity_table.cpp export.cpp import.cpp
  link_table.cpp listing_tables.cpp sql.cpp virtual_table.cpp)
target_link_libraries(inlay_sql PUBLIC inlay::io PRIVATE inlay::sqlite)
