find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_package(EXPAT REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(pcre2 REQUIRED IMPORTED_TARGET libpcre2-8)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/to_cpp\\.cpp$")
add_library(stackpipe_readers STATIC ${sources})
target_link_libraries(stackpipe_readers PUBLIC stackpipe_symbolizer stackpipe::plugin PRIVATE EXPAT::EXPAT PkgConfig::pcre2 PkgConfig::zstd)
target_include_directories(stackpipe_readers SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR} PRIVATE ${RAPIDJSON_INCLUDE_DIR} ${UTFCPP_INCLUDE_DIR})
stackpipe_compile_together(stackpipe_readers text *.cpp)
stackpipe_compile_together(stackpipe_readers usual folded/*.cpp perf/*.cpp)
stackpipe_compile_together(stackpipe_readers binary perf/data/*.cpp jfr/*.cpp)
stackpipe_compile_together(stackpipe_readers json chrome/*.cpp json/*.cpp samples/*.cpp speedscope/*.cpp v8/*.cpp)
stackpipe_compile_together(stackpipe_readers other exports/*.cpp firefox/*.cpp memory/*.cpp otlp/*.cpp runtimes/*.cpp)
stackpipe_precompile(stackpipe_readers)

add_subdirectory(declared/formats)
add_dependencies(stackpipe_readers stackpipe_shipped_formats)
target_include_directories(stackpipe_readers PRIVATE ${PROJECT_BINARY_DIR}/embedded)

# RapidJSON 1.1.0 adds to a null pointer to learn that its empty stack must grow.
if(STACKPIPE_SANITIZE MATCHES undefined)
  set_source_files_properties(json/array_items.cpp json/parser.cpp json/stream.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=pointer-overflow SKIP_PRECOMPILE_HEADERS ON)
endif()
