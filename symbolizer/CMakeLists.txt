find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
find_package(LibLZMA REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_symbolizer STATIC ${sources})
target_link_libraries(stackpipe_symbolizer
  PUBLIC stackpipe_core PkgConfig::elfutils
  PRIVATE LibLZMA::LibLZMA ${IBERTY_LIBRARY})
stackpipe_precompile(stackpipe_symbolizer)
