file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_writers STATIC ${sources})
target_link_libraries(stackpipe_writers PUBLIC stackpipe_filters)
stackpipe_embed(stackpipe_writers flamegraph/viewer.css flamegraph/viewer.js html/page.html html/page.css)

# A page that is one file cannot import, so its modules are bundled into one script.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB page_modules CONFIGURE_DEPENDS html/script/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_modules})
execute_process(COMMAND ${ESBUILD} main.js --bundle --format=esm --charset=utf8
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/html/script OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/writers/html/page.js.inc CONTENT "R\"embedded(@script@)embedded\"" @ONLY)
stackpipe_precompile(stackpipe_writers)
