# The program and the shared library are made of the same objects.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_library OBJECT ${sources})
target_include_directories(stackpipe_library PUBLIC include)
target_link_libraries(stackpipe_library PUBLIC stackpipe_pipeline stackpipe_plugins ${CMAKE_DL_LIBS})
stackpipe_precompile(stackpipe_library <boost/property_tree/ptree.hpp>)
stackpipe_optimise_less(stackpipe_library)

add_library(stackpipe_shared SHARED)
add_library(stackpipe::stackpipe ALIAS stackpipe_shared)
target_compile_features(stackpipe_shared PUBLIC cxx_std_20)
target_include_directories(stackpipe_shared PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(stackpipe_shared PUBLIC stackpipe::plugin PRIVATE stackpipe_library)
target_link_options(stackpipe_shared PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(stackpipe_shared PROPERTIES OUTPUT_NAME stackpipe EXPORT_NAME stackpipe
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
