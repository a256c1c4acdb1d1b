add_library(stackpipe_assembled STATIC registry.cpp)
target_link_libraries(stackpipe_assembled
  PUBLIC stackpipe_readers stackpipe_filters stackpipe_writers stackpipe_plugins stackpipe_builtin)

add_library(stackpipe_shared SHARED run.cpp samples_to_trace.cpp)
add_library(stackpipe::stackpipe ALIAS stackpipe_shared)
target_compile_features(stackpipe_shared PUBLIC cxx_std_20)
target_include_directories(stackpipe_shared PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(stackpipe_shared PUBLIC stackpipe::plugin PRIVATE stackpipe_assembled ${CMAKE_DL_LIBS})
target_link_options(stackpipe_shared PRIVATE LINKER:--exclude-libs,ALL)

# SOVERSION is the last release in which the public headers changed so that programs must be rebuilt.
set_target_properties(stackpipe_shared PROPERTIES OUTPUT_NAME stackpipe EXPORT_NAME stackpipe
  SOVERSION 0.3 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
