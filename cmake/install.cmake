# `cmake --install build --component library` serves `find_package(strida)`.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/strida)
# The installed library finds its dependencies where the build found them.
set_target_properties(strida PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS strida EXPORT strida LIBRARY COMPONENT library)
install(DIRECTORY include/strida TYPE INCLUDE COMPONENT library)
install(EXPORT strida NAMESPACE strida:: FILE strida-config.cmake DESTINATION ${package_directory}
        COMPONENT library)
write_basic_package_version_file(strida-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/strida-config-version.cmake DESTINATION ${package_directory}
        COMPONENT library)
