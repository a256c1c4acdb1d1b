# Of two formats that match an input equally well, auto picks the first.
set(formats bcc_profile bcc_offcputime gdb eu_stack py_spy_dump macos_sample)
list(TRANSFORM formats APPEND .format.yaml)

find_package(yaml-cpp REQUIRED)
add_executable(stackpipe_formats_to_cpp to_cpp.cpp)
target_link_libraries(stackpipe_formats_to_cpp PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
target_compile_options(stackpipe_formats_to_cpp PRIVATE -O0)

set(folder ${PROJECT_BINARY_DIR}/embedded/readers/declared/formats)
file(MAKE_DIRECTORY ${folder})
add_custom_command(OUTPUT ${folder}/all.inc COMMAND stackpipe_formats_to_cpp ${folder}/all.inc ${formats}
  DEPENDS stackpipe_formats_to_cpp ${formats} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
add_custom_target(stackpipe_shipped_formats DEPENDS ${folder}/all.inc)
