find_package(PkgConfig REQUIRED)
pkg_check_modules(elfutils REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(symbolizer_zstd REQUIRED IMPORTED_TARGET libzstd)
# Only its header: the library takes long to load, so that waits for --debuginfod.
find_path(DEBUGINFOD_HEADER elfutils/debuginfod.h REQUIRED)
find_package(LibLZMA REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_symbolizer STATIC ${sources})
target_link_libraries(stackpipe_symbolizer
  PUBLIC stackpipe_core PkgConfig::elfutils
  PRIVATE LibLZMA::LibLZMA PkgConfig::symbolizer_zstd ${CMAKE_DL_LIBS} ${IBERTY_LIBRARY})
stackpipe_precompile(stackpipe_symbolizer)
