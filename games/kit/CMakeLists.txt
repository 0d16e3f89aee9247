# What bomber and arena share. Headers are included as "kit/NAME.hpp".
add_library(kit STATIC map_text.cpp map_tiled.cpp systems.cpp tile_map.cpp tiled_file.cpp tilesets.cpp)
target_include_directories(kit PUBLIC ..)
target_link_libraries(kit PUBLIC inlay::history PRIVATE inlay::json inlay::pugixml)

add_library(kit_keys STATIC keys.cpp)
target_link_libraries(kit_keys PUBLIC kit demo_window)
