# The layout is fixed, as the program and the library find lib/stackpipe/plugins from their own places.
include(CMakePackageConfigHelpers)

set(exported stackpipe stackpipe_shared stackpipe_plugin_interface)
set(config_folder lib/cmake/stackpipe)

# The build folder is a package too, so that a plugin can be built without installing anything.
export(TARGETS ${exported} NAMESPACE stackpipe:: FILE ${PROJECT_BINARY_DIR}/${config_folder}/stackpipe-targets.cmake)
configure_file(cmake/config.cmake ${config_folder}/stackpipe-config.cmake COPYONLY)
configure_file(cmake/add_plugin.cmake ${config_folder}/stackpipe-add-plugin.cmake COPYONLY)
write_basic_package_version_file(${config_folder}/stackpipe-config-version.cmake COMPATIBILITY AnyNewerVersion)

if(NOT STACKPIPE_INSTALL)
  return()
endif()

# lib/stackpipe is where the tarball keeps the libraries that it brings along.
set_target_properties(stackpipe PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/stackpipe")
set_target_properties(stackpipe_shared PROPERTIES INSTALL_RPATH "$ORIGIN/stackpipe")
# Otherwise CMake pads the built files' search paths with empty entries, which load libraries from the working folder.
set_target_properties(stackpipe stackpipe_shared PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${exported} EXPORT stackpipe-targets RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
install(PROGRAMS ${PROJECT_BINARY_DIR}/stackpipe-dask DESTINATION bin)
install(TARGETS gpu_memory LIBRARY DESTINATION lib/stackpipe/plugins)
install(DIRECTORY library/include/ plugins/include/ DESTINATION include)
install(EXPORT stackpipe-targets NAMESPACE stackpipe:: DESTINATION ${config_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/${config_folder}/ DESTINATION ${config_folder}
  PATTERN stackpipe-targets* EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
install(DIRECTORY docs examples DESTINATION share/doc/stackpipe PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/stackpipe)

configure_file(cmake/bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT ${PROJECT_BINARY_DIR}/bundle.cmake COMPONENT bundled EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The stackpipe project")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME stackpipe-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/package_kinds.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libdebuginfod1, linux-perf, python3, python3-distributed, python3-pandas")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The program, its plugins, and the library and headers to extend it with.")
include(CPack)
