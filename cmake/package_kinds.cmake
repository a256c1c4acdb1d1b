# Read by CPack for each kind of package. A .deb depends on the system's libraries; a tarball carries them.
if(CPACK_GENERATOR STREQUAL TGZ)
  list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS ${build_folder} stackpipe bundled /)
endif()
