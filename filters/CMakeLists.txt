find_library(IBERTY_LIBRARY iberty REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_filters STATIC ${sources})
target_link_libraries(stackpipe_filters PUBLIC stackpipe_readers PRIVATE ${IBERTY_LIBRARY})
stackpipe_precompile(stackpipe_filters)
file(GLOB presets CONFIGURE_DEPENDS presets/*.yaml)
stackpipe_embed(stackpipe_filters ${presets})
