file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_readers STATIC ${sources})
target_link_libraries(stackpipe_readers PUBLIC stackpipe_core)
stackpipe_precompile(stackpipe_readers)
