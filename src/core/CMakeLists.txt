target_sources(inlay_inlay PRIVATE entity.cpp)
