inlay_find_dependencies(io)
if(NOT inlay_found)
  return()
endif()

inlay_library(io)
target_sources(inlay_io PRIVATE
  binary_format.cpp binary_values.cpp block_gaps.cpp blueprint_compile.cpp blueprint_json.cpp
  blueprint_spawn.cpp blueprint_xml.cpp blueprints.cpp conversion.cpp files.cpp filling.cpp
  json_format.cpp json_read.cpp json_tree.cpp json_write.cpp listing.cpp loader.cpp manifest.cpp
  manifest_json.cpp mend.cpp packing.cpp partial_world.cpp replace_file.cpp save.cpp
  save_plan.cpp stored_schema.cpp tables.cpp text_file.cpp transfer.cpp upgrades.cpp world_builder.cpp)
target_link_libraries(inlay_io PUBLIC inlay::inlay PRIVATE
  inlay::pugixml inlay::zstd $<BUILD_INTERFACE:inlay::json> $<BUILD_INTERFACE:inlay::xxhash>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT APPLE)
  target_sources(inlay_io PRIVATE hash_avx2.cpp)
  set_property(SOURCE hash_avx2.cpp PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE packing.cpp PROPERTY COMPILE_DEFINITIONS INLAY_HASH_AVX2)
endif()
