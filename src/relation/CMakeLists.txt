target_sources(inlay_inlay PRIVATE
  entity_set.cpp hierarchy.cpp index.cpp links.cpp paths.cpp visits.cpp)
