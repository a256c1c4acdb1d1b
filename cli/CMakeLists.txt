find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(stackpipe_library STATIC ${sources})
add_library(stackpipe::stackpipe ALIAS stackpipe_library)
target_compile_features(stackpipe_library PUBLIC cxx_std_20)
target_link_libraries(stackpipe_library
  PUBLIC stackpipe_readers stackpipe_filters stackpipe_writers
  PRIVATE CLI11::CLI11)
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS STACKPIPE_VERSION="${PROJECT_VERSION}")

add_executable(stackpipe main.cpp)
target_link_libraries(stackpipe PRIVATE stackpipe::stackpipe)
set_target_properties(stackpipe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
