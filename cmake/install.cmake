include(CMakePackageConfigHelpers)

set(inlay_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/inlay")
get_property(inlay_libraries GLOBAL PROPERTY INLAY_LIBRARIES)

# One export file per library, so that a user who lacks one module's dependency keeps the rest.
foreach(library IN LISTS inlay_libraries)
  install(TARGETS ${library} EXPORT ${library})
  install(EXPORT ${library} NAMESPACE inlay:: DESTINATION "${inlay_package_dir}")
endforeach()
install(DIRECTORY include/inlay TYPE INCLUDE)

write_basic_package_version_file("${PROJECT_BINARY_DIR}/inlay-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/inlay-config.cmake cmake/inlay-dependencies.cmake
              "${PROJECT_BINARY_DIR}/inlay-config-version.cmake"
        DESTINATION "${inlay_package_dir}")
install(FILES python/inlay-python.cmake python/model.pyi DESTINATION "${inlay_package_dir}/python")
install(DIRECTORY python/src DESTINATION "${inlay_package_dir}/python")
install(FILES scripts/inlay_gdb.py DESTINATION "${CMAKE_INSTALL_DATADIR}/inlay")

# pkg-config: inlay, inlay-io and so on. Each finds the prefix from its own place.
set(requires_io "inlay pugixml libzstd")
set(requires_sql "inlay-io sqlite3")
set(requires_history "inlay-io")
set(requires_net "inlay-history libenet libsodium")
set(requires_inspect "inlay-history inlay-sql libmicrohttpd")
set(requires_mpi "inlay-history mpi-cxx")
set(requires_tbb "inlay tbb")
if(INLAY_STRICT_FLOAT)
  set(float_flag -ffp-contract=off)
endif()
file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
foreach(library IN LISTS inlay_libraries)
  get_target_property(module ${library} EXPORT_NAME)
  get_target_property(library_file ${library} OUTPUT_NAME)
  string(REPLACE "_" "-" name "${library_file}")
  set(requires "${requires_${module}}")
  configure_file(cmake/inlay.pc.in "pkgconfig/${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/pkgconfig/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The Inlay project")
  set(CPACK_DEBIAN_PACKAGE_NAME libinlay-dev)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "libpugixml-dev, libzstd-dev, libsqlite3-dev, libenet-dev, libsodium-dev, libmicrohttpd-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libtbb-dev, libopenmpi-dev")
  include(CPack)
endif()
