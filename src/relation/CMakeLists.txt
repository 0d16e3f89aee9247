target_sources(inlay_inlay PRIVATE hierarchy.cpp index.cpp links.cpp paths.cpp visits.cpp)
