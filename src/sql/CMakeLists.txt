inlay_find_dependencies(sql)
if(NOT inlay_found)
  return()
endif()

inlay_library(sql)
target_sources(inlay_sql PRIVATE
  catalog.cpp cells.cpp component_table.cpp database.cpp entity_table.cpp export.cpp import.cpp
  join_index.cpp link_table.cpp listing_tables.cpp planner.cpp sql.cpp statement_text.cpp
  virtual_table.cpp)
target_link_libraries(inlay_sql PUBLIC inlay::io PRIVATE inlay::sqlite)
