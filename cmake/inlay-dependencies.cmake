# What each optional module needs. Both Inlay's build and its installed package read this file.
cmake_policy(VERSION 3.25)

# Reads the values of some macros from a library's headers, and joins them with dots.
function(_inlay_read_version result folder headers macros)
  set(parts "")
  foreach(macro IN LISTS macros)
    set(pattern "^#[ \t]*define[ \t]+${macro}[ \t]+\"?([0-9][0-9a-fx.]*)")
    foreach(header IN LISTS headers)
      if(EXISTS "${folder}/${header}")
        file(STRINGS "${folder}/${header}" line REGEX "${pattern}" LIMIT_COUNT 1)
        if(line MATCHES "${pattern}")
          list(APPEND parts "${CMAKE_MATCH_1}")
          break()
        endif()
      endif()
    endforeach()
  endforeach()
  list(JOIN parts . version)
  # libmicrohttpd's 0x00097500 is 0.9.75, and pugixml's 1130 is 1.13.
  if(version MATCHES "^0x0?([0-9]+)([0-9][0-9])([0-9][0-9])..$")
    set(version "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3}")
    string(REPLACE ".0" "." version "${version}")
  elseif(version MATCHES "^([0-9])([0-9][0-9]?)[0-9]$")
    set(version "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
  endif()
  set(${result} "${version}" PARENT_SCOPE)
endfunction()

# Sets `links` to the target of the first CMake package or pkg-config file that is found, and
# `folders` to where its headers may be. `packages` lists names and their targets, in turn.
function(_inlay_find_package name packages pkg_config)
  # The user's project may build the library itself, and its package would then clash with that.
  foreach(word IN LISTS packages)
    if(word MATCHES "::" AND TARGET ${word})
      get_target_property(folders ${word} INTERFACE_INCLUDE_DIRECTORIES)
      get_target_property(imported ${word} IMPORTED)
      if(NOT imported)
        string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" folders "${folders}")
        set(links ${word})
        return(PROPAGATE links folders)
      endif()
    endif()
  endforeach()
  while(packages)
    list(POP_FRONT packages package target)
    find_package(${package} CONFIG QUIET)
    if(${package}_FOUND AND TARGET ${target})
      get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
      list(APPEND folders ${${package}_INCLUDE_DIRS} "${${package}_DIR}/../../../include"
           "${${package}_DIR}/../../../../include" "${${package}_DIR}/../../include")
      set(links ${target})
      return(PROPAGATE links folders)
    endif()
  endwhile()
  # When building for another target, pkg-config would find this machine's libraries.
  if(NOT CMAKE_CROSSCOMPILING OR DEFINED ENV{PKG_CONFIG_LIBDIR})
    find_package(PkgConfig QUIET)
  endif()
  if(pkg_config AND PKG_CONFIG_FOUND)
    pkg_check_modules(inlay_pc_${name} QUIET IMPORTED_TARGET ${pkg_config})
    if(inlay_pc_${name}_FOUND)
      set(links PkgConfig::inlay_pc_${name})
      set(folders ${inlay_pc_${name}_INCLUDE_DIRS} ${inlay_pc_${name}_INCLUDEDIR}
                  "${inlay_pc_${name}_PREFIX}/include")
      return(PROPAGATE links folders)
    endif()
  endif()
endfunction()

# _inlay_import(NAME HEADER file [LIBRARY name... | HEADERS_ONLY] [PACKAGES package target...]
#               [PKG_CONFIG name] [VERSIONS oldest too_new MACROS macro... [IN header]]
#               [WINDOWS library...])
# Makes the target inlay::NAME from a CMake package, or pkg-config, or else the bare files.
# HEADERS_ONLY leaves out a package's library. If there is no usable version, inlay_lacks_NAME says why.
function(_inlay_import name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HEADERS_ONLY "HEADER;PKG_CONFIG;IN" "LIBRARY;PACKAGES;VERSIONS;MACROS;WINDOWS")
  if(TARGET inlay::${name})
    return()
  endif()
  set(inlay_lacks_${name} "${name} not found" PARENT_SCOPE)
  set(links "")
  set(folders "")
  if(NOT INLAY_${name}_INCLUDE)
    _inlay_find_package(${name} "${arg_PACKAGES}" "${arg_PKG_CONFIG}")
  endif()
  find_path(inlay_folder ${arg_HEADER} PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  if(NOT inlay_folder)
    find_path(INLAY_${name}_INCLUDE ${arg_HEADER})
    if(arg_LIBRARY)
      find_library(INLAY_${name}_LIBRARY NAMES ${arg_LIBRARY})
    endif()
    if(NOT INLAY_${name}_INCLUDE OR (arg_LIBRARY AND NOT INLAY_${name}_LIBRARY))
      return()
    endif()
    set(inlay_folder "${INLAY_${name}_INCLUDE}")
    set(links "${INLAY_${name}_LIBRARY}")
  endif()

  if(arg_VERSIONS)
    _inlay_read_version(version "${inlay_folder}" "${arg_IN};${arg_HEADER}" "${arg_MACROS}")
    list(POP_FRONT arg_VERSIONS oldest too_new)
    if(version VERSION_LESS oldest OR NOT version VERSION_LESS too_new)
      if(version STREQUAL "")
        set(version "of an unknown version")
      endif()
      set(inlay_lacks_${name} "${name} in ${inlay_folder} is ${version}, and Inlay needs at least ${oldest} and less than ${too_new}" PARENT_SCOPE)
      return()
    endif()
  endif()

  add_library(inlay::${name} INTERFACE IMPORTED GLOBAL)
  target_include_directories(inlay::${name} INTERFACE "${inlay_folder}")
  if(NOT arg_HEADERS_ONLY)
    target_link_libraries(inlay::${name} INTERFACE ${links})
  endif()
  if(WIN32)
    target_link_libraries(inlay::${name} INTERFACE ${arg_WINDOWS})
  endif()
endfunction()

# inlay_find_dependencies(MODULE [INSTALLED]): sets inlay_found, or says what is missing. A module
# that is INSTALLED has been compiled, and so no longer needs the libraries that are only headers.
# Packages go by their own names, by Conan's, and by vcpkg's, which start with "unofficial".
function(inlay_find_dependencies module)
  if(module STREQUAL "io")
    _inlay_import(pugixml HEADER pugixml.hpp LIBRARY pugixml
      PACKAGES pugixml pugixml::pugixml PKG_CONFIG pugixml
      VERSIONS 1.11 2 MACROS PUGIXML_VERSION)
    _inlay_import(zstd HEADER zstd.h LIBRARY zstd zstd_static
      PACKAGES zstd zstd::libzstd zstd zstd::libzstd_shared zstd zstd::libzstd_static PKG_CONFIG libzstd
      VERSIONS 1.4 2 MACROS ZSTD_VERSION_MAJOR ZSTD_VERSION_MINOR)
    set(needs pugixml zstd)
    if(NOT ARGN)
      _inlay_import(json HEADER nlohmann/json.hpp
        PACKAGES nlohmann_json nlohmann_json::nlohmann_json PKG_CONFIG nlohmann_json
        VERSIONS 3.10 4 MACROS NLOHMANN_JSON_VERSION_MAJOR NLOHMANN_JSON_VERSION_MINOR
        IN nlohmann/detail/abi_macros.hpp)
      _inlay_import(rapidjson HEADER rapidjson/encodedstream.h
        PACKAGES RapidJSON RapidJSON RapidJSON rapidjson PKG_CONFIG RapidJSON
        VERSIONS 1.1 2 MACROS RAPIDJSON_MAJOR_VERSION RAPIDJSON_MINOR_VERSION IN rapidjson/rapidjson.h)
      # Its hash changed until 0.8.
      _inlay_import(xxhash HEADER xxhash.h HEADERS_ONLY
        PACKAGES xxHash xxHash::xxhash PKG_CONFIG libxxhash
        VERSIONS 0.8 2 MACROS XXH_VERSION_MAJOR XXH_VERSION_MINOR)
      list(APPEND needs json rapidjson xxhash)
    endif()
  elseif(module STREQUAL "sql")
    _inlay_import(sqlite HEADER sqlite3.h LIBRARY sqlite3
      PACKAGES SQLite3 SQLite::SQLite3 unofficial-sqlite3 unofficial::sqlite3::sqlite3 PKG_CONFIG sqlite3
      VERSIONS 3.38 4 MACROS SQLITE_VERSION)
    set(needs io sqlite)
  elseif(module STREQUAL "history")
    set(needs io)
  elseif(module STREQUAL "net")
    _inlay_import(enet HEADER enet/enet.h LIBRARY enet WINDOWS ws2_32 winmm
      PACKAGES enet enet::enet unofficial-enet unofficial::enet::enet PKG_CONFIG libenet
      VERSIONS 1.3.13 1.4 MACROS ENET_VERSION_MAJOR ENET_VERSION_MINOR ENET_VERSION_PATCH)
    _inlay_import(sodium HEADER sodium.h LIBRARY sodium libsodium
      PACKAGES libsodium libsodium::libsodium unofficial-sodium unofficial-sodium::sodium PKG_CONFIG libsodium
      VERSIONS 1.0.12 2 MACROS SODIUM_VERSION_STRING IN sodium/version.h)
    set(needs history enet sodium)
  elseif(module STREQUAL "inspect")
    _inlay_import(microhttpd HEADER microhttpd.h LIBRARY microhttpd libmicrohttpd libmicrohttpd-dll
      WINDOWS ws2_32 PACKAGES libmicrohttpd libmicrohttpd::libmicrohttpd PKG_CONFIG libmicrohttpd
      VERSIONS 0.9.71 2 MACROS MHD_VERSION)
    set(needs history sql microhttpd)
  elseif(module STREQUAL "mpi")
    # When building for another target, the search would find this machine's MPI.
    if(NOT CMAKE_CROSSCOMPILING OR MPI_CXX_COMPILER)
      find_package(MPI 3 QUIET COMPONENTS CXX GLOBAL)
    endif()
    if(TARGET MPI::MPI_CXX AND NOT TARGET inlay::mpi_library)
      add_library(inlay::mpi_library ALIAS MPI::MPI_CXX)
    endif()
    set(inlay_lacks_mpi_library "MPI 3 not found")
    set(needs history mpi_library)
  endif()

  set(inlay_found TRUE PARENT_SCOPE)
  foreach(need IN LISTS needs)
    if(NOT TARGET inlay::${need})
      if(NOT inlay_lacks_${need})
        set(inlay_lacks_${need} "inlay::${need} is not built")
      endif()
      message(STATUS "${inlay_lacks_${need}}: skipping inlay::${module}")
      set(inlay_found FALSE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()
