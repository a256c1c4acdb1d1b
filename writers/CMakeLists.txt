find_package(SQLite3 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_writers STATIC ${sources})
target_link_libraries(stackpipe_writers PUBLIC stackpipe_filters PRIVATE SQLite::SQLite3)
find_path(MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp REQUIRED)
target_include_directories(stackpipe_writers SYSTEM PRIVATE ${MUSTACHE_INCLUDE_DIR})
stackpipe_compile_together(stackpipe_writers usual *.cpp)
stackpipe_compile_together(stackpipe_writers other budget/*.cpp firefox/*.cpp otlp/*.cpp sqlite/*.cpp template/*.cpp)
stackpipe_embed(stackpipe_writers flamegraph/viewer.css html/page.html html/page.css sqlite/schema.sql)

# A page or an SVG that is one file cannot import, so its modules are bundled into one script.
find_program(ESBUILD esbuild REQUIRED)
file(GLOB modules CONFIGURE_DEPENDS */script/*.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
foreach(entry html/script/main.js flamegraph/script/graph.js flamegraph/script/chart.js)
  execute_process(COMMAND ${ESBUILD} ${entry} --bundle --minify --format=iife --charset=utf8
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE script COMMAND_ERROR_IS_FATAL ANY)
  # In an SVG, this would end the script.
  string(REPLACE "]]>" "]] >" script "${script}")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/writers/${entry}.inc CONTENT "R\"embedded(@script@)embedded\"" @ONLY)
endforeach()
stackpipe_precompile(stackpipe_writers)
