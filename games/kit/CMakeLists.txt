# What bomber and arena share. Headers are included as "kit/NAME.hpp".
if(NOT nlohmann_json_FOUND OR NOT pugixml_FOUND)
  message(STATUS "nlohmann_json or pugixml has no CMake package here: skipping bomber and arena")
  return()
endif()

add_library(kit STATIC map_text.cpp map_tiled.cpp systems.cpp tile_map.cpp tiled_file.cpp tilesets.cpp)
target_include_directories(kit PUBLIC ..)
target_link_libraries(kit PUBLIC inlay::history PRIVATE nlohmann_json::nlohmann_json pugixml::pugixml)

add_library(kit_keys STATIC keys.cpp)
target_link_libraries(kit_keys PUBLIC kit demo_window)
