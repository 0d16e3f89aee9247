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
