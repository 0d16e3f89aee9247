target_sources(inlay_inlay PRIVATE
  enums.cpp events.cpp links.cpp redefine.cpp systems.cpp trackers.cpp values.cpp world.cpp)
