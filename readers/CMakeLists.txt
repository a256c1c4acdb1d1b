find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_readers STATIC ${sources})
target_link_libraries(stackpipe_readers PUBLIC stackpipe_core)
target_include_directories(stackpipe_readers SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR} PRIVATE ${RAPIDJSON_INCLUDE_DIR})
stackpipe_precompile(stackpipe_readers)

# RapidJSON 1.1.0 adds to a null pointer to learn that its empty stack must grow.
if(STACKPIPE_SANITIZE MATCHES undefined)
  set_source_files_properties(json/parser.cpp json/stream.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=pointer-overflow SKIP_PRECOMPILE_HEADERS ON)
endif()
