file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_writers STATIC ${sources})
target_link_libraries(stackpipe_writers PUBLIC stackpipe_filters)
stackpipe_embed(stackpipe_writers flamegraph/viewer.css flamegraph/viewer.js
  html/page.html html/page.css html/table.js html/timeline.js)
stackpipe_precompile(stackpipe_writers)
