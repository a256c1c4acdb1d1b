find_package(Boost 1.74 REQUIRED CONFIG)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
# Its -std=c++11 would override ours.
list(FILTER re2_CFLAGS_OTHER EXCLUDE REGEX "^-std=")
set_property(TARGET PkgConfig::re2 PROPERTY INTERFACE_COMPILE_OPTIONS ${re2_CFLAGS_OTHER})
find_path(RAPIDJSON_INCLUDE_DIR rapidjson/reader.h REQUIRED)
find_path(UTFCPP_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_core STATIC ${sources})
target_include_directories(stackpipe_core PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(stackpipe_core SYSTEM
  PUBLIC ${XXHASH_INCLUDE_DIR} 
  PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
target_link_libraries(stackpipe_core
  PUBLIC Boost::headers fmt::fmt tsl::robin_map
  PRIVATE PkgConfig::re2 PkgConfig::zstd Threads::Threads ZLIB::ZLIB)
target_compile_definitions(stackpipe_core PRIVATE STACKPIPE_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
stackpipe_compile_together(stackpipe_core other *.cpp)
stackpipe_compile_together(stackpipe_core samples calls/*.cpp component/batch.cpp load/intake.cpp model/*.cpp store/*.cpp)
stackpipe_precompile(stackpipe_core)

# RapidJSON 1.1.0 adds to a null pointer to learn that its empty stack must grow.
if(STACKPIPE_SANITIZE MATCHES undefined)
  set_source_files_properties(text/json.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=pointer-overflow SKIP_PRECOMPILE_HEADERS ON)
endif()
