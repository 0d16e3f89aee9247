target_sources(inlay_inlay PRIVATE
  redefine.cpp)
