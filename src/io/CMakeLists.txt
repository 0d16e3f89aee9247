inlay_find_dependencies(io)
if(NOT inlay_found)
  return()
endif()

inlay_library(io)
target_sources(inlay_io PRIVATE
  blueprints/blueprints.cpp blueprints/compile.cpp blueprints/json.cpp blueprints/spawn.cpp
  blueprints/xml.cpp distributed/checkpoint.cpp distributed/ghosts.cpp distributed/migration.cpp
  distributed/shard.cpp distributed/trees.cpp encoding/binary_values.cpp encoding/json_read.cpp
  encoding/json_tree.cpp encoding/json_write.cpp encoding/packing.cpp encoding/text_file.cpp
  listing.cpp saves/binary_format.cpp saves/block_gaps.cpp saves/conversion.cpp saves/derived_data.cpp
  saves/json_format.cpp saves/loader.cpp saves/local_tables.cpp saves/manifest.cpp
  saves/manifest_json.cpp saves/partial_world.cpp saves/save.cpp saves/save_plan.cpp
  saves/stored_schema.cpp saves/tables.cpp saves/upgrades.cpp saves/world_builder.cpp)
# Only this module and those above it touch files, so inlay::inlay leaves these out.
target_sources(inlay_io PRIVATE ../support/files.cpp ../support/replace_file.cpp)
if(WIN32)
  target_sources(inlay_io PRIVATE ../support/native_files_windows.cpp)
  inlay_includes_windows_h(../support/native_files_windows.cpp)
else()
  target_sources(inlay_io PRIVATE ../support/native_files_posix.cpp)
endif()
target_link_libraries(inlay_io PUBLIC inlay::inlay PRIVATE
  inlay::pugixml inlay::zstd $<BUILD_INTERFACE:inlay::json>
  $<BUILD_INTERFACE:inlay::rapidjson> $<BUILD_INTERFACE:inlay::xxhash>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64" AND NOT APPLE
   AND (CMAKE_CXX_COMPILER_ID MATCHES "Clang" OR (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT WIN32)))
  target_sources(inlay_io PRIVATE encoding/hash_avx2.cpp)
  set_property(SOURCE encoding/hash_avx2.cpp PROPERTY COMPILE_OPTIONS -mavx2)
  set_property(SOURCE encoding/packing.cpp PROPERTY COMPILE_DEFINITIONS INLAY_HASH_AVX2)
endif()
