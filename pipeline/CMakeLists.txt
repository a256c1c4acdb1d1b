find_package(yaml-cpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(stackpipe_pipeline STATIC ${sources})
target_link_libraries(stackpipe_pipeline
  PUBLIC stackpipe_core
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
stackpipe_precompile(stackpipe_pipeline <boost/property_tree/ptree.hpp>)
stackpipe_optimise_less(stackpipe_pipeline)
