add_library(stackpipe_plugin_interface INTERFACE)
add_library(stackpipe::plugin ALIAS stackpipe_plugin_interface)
set_target_properties(stackpipe_plugin_interface PROPERTIES EXPORT_NAME plugin)
target_include_directories(stackpipe_plugin_interface INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp scaffold/*.cpp)
file(GLOB templates CONFIGURE_DEPENDS scaffold/templates/*)
add_library(stackpipe_plugins STATIC ${sources})
target_link_libraries(stackpipe_plugins PUBLIC stackpipe_writers stackpipe::plugin PRIVATE ${CMAKE_DL_LIBS})
stackpipe_embed(stackpipe_plugins ${templates})
stackpipe_precompile(stackpipe_plugins)

configure_file(dask/stackpipe_dask.py ${PROJECT_BINARY_DIR}/stackpipe-dask COPYONLY)

# It sees the public headers alone, as anyone's plugin does.
stackpipe_add_plugin(gpu_memory gpu_memory/plugin.cpp)
set_target_properties(gpu_memory PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/plugins)
